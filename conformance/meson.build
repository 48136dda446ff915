conformance_dep = declare_dependency(dependencies: [vectors_dep, qexact_dep])

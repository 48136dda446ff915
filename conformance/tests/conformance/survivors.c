// Nothing that a port starts outlives qx.
#include "command.h"

TestSuite(survivors, .init = enter_scratch, .fini = leave_scratch);

// Every process of the port inherits the pipe `alive`, so cat ends only when the last one has.
// The port writes a line to `started` once its processes are there.
static void expect_no_survivor(const char *signal, const char *arguments)
{
    const outcome run = shell("rm -f alive started; mkfifo alive started; timeout 20 cat alive & "
                              "reader=$!; qx %s & read _ <started; kill -%s $!; wait $reader",
                              arguments, signal);
    cr_expect_eq(run.status, 0, "%s, %s: %s", signal, arguments, run.err);
}

Test(survivors, pipelines_and_daemons_end_with_qx)
{
    write_text("port.sh",
               "exec 7>alive\n"
               "setsid sh -c 'sleep 40 &'\n"
               "timeout 40 sh -c 'trap \"\" TERM HUP; echo >started; sleep 40' | sleep 40\n");
    expect_no_survivor("KILL", "verify --exec 'sh port.sh'");
    expect_no_survivor("TERM", "fuzz --exec 'sh port.sh'");
    expect_no_survivor("KILL", "verify --firmware 'sh port.sh | cat'");
}

Test(survivors, shared_objects_and_sweeps_end_with_qx)
{
    write_text("port.c",
               "#include <qexact/port.h>\n#include <stdlib.h>\n"
               "static qx_status run(void *self, const qx_call *call) {\n"
               "    return system(\"exec 7>alive; sleep 40 & echo >started; sleep 40\"); }\n"
               "static const qx_port port = {sizeof port, 1, \"slow\", .run = run};\n"
               "const qx_port *qx_port_entry(void) { return &port; }\n");
    expect_success("cc -shared -fPIC -I" SOURCE_DIR "/lib/include port.c -o port.so");
    expect_no_survivor("KILL", "verify --port ./port.so");
    expect_no_survivor("KILL", "sweep --scale 1 --port ./port.so");
}

Test(survivors, a_daemon_ends_with_a_run_that_ends_by_itself)
{
    expect_success("qx verify --suite smoke --op rescale --exec \"setsid sh -c 'sleep 40 &'\" 7>&1 "
                   "| timeout 20 cat");
}

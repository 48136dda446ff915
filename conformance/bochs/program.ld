/* A flat program that starts with its entry, where boot.S loads it. */
ENTRY(start)
SECTIONS {
    . = 16M;
    .image : { *(.entry) *(.text*) *(.rodata*) *(.data*) *(.got*) }
    .bss : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; }
    /DISCARD/ : { *(.eh_frame) *(.note*) *(.comment) }
}

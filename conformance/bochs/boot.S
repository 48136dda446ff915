// A boot sector: enters 64-bit mode with AVX-512 on, loads the SECTORS sectors that follow it on the
// disk to 16 MiB, and jumps there.
#define PAGE_TABLES 0x1000
#define PROGRAM 0x1000000

        .code16
        .globl _start
_start: cli
        cld
        xor     %ax, %ax
        mov     %ax, %ds
        mov     %ax, %es
        mov     $2, %al                         // A20
        out     %al, $0x92

        // The first GiB maps to itself, in pages of 2 MiB.
        mov     $PAGE_TABLES, %di
        xor     %eax, %eax
        mov     $3 * 1024, %cx
        rep stosl
        movl    $PAGE_TABLES + 0x1003, PAGE_TABLES
        movl    $PAGE_TABLES + 0x2003, PAGE_TABLES + 0x1000
        mov     $PAGE_TABLES + 0x2000, %di
        mov     $0x83, %eax
        mov     $512, %cx
1:      mov     %eax, (%di)
        add     $0x200000, %eax
        add     $8, %di
        loop    1b
        mov     $PAGE_TABLES, %eax
        mov     %eax, %cr3

        mov     $0x40620, %eax                  // PAE, OSFXSR, OSXMMEXCPT, OSXSAVE
        mov     %eax, %cr4
        mov     $0xc0000080, %ecx               // EFER
        rdmsr
        or      $0x100, %eax                    // LME
        wrmsr
        lgdt    gdt_pointer
        mov     $0x80000033, %eax               // PG, NE, ET, MP, PE
        mov     %eax, %cr0
        ljmp    $8, $long_mode

        .code64
long_mode:
        lidt    no_handlers                     // so that any fault stops the machine
        xor     %ecx, %ecx
        xor     %edx, %edx
        mov     $0xe7, %eax                     // the state of x87, SSE, AVX and AVX-512
        xsetbv

        // One sector at a time from the first ATA disk, by PIO.
        mov     $PROGRAM, %edi
        mov     $1, %ebx
2:      mov     $0x1f2, %dx
        mov     $1, %al
        out     %al, %dx
        lea     0xe0000000 - 0x100000000(%rbx), %eax // the LBA and its mode, a byte to a port
        mov     $4, %ecx
3:      inc     %dx
        out     %al, %dx
        shr     $8, %eax
        loop    3b
        inc     %dx
        mov     $0x20, %al                      // READ SECTORS
        out     %al, %dx
4:      in      %dx, %al
        and     $0x88, %al
        cmp     $0x08, %al                      // not busy, and data is ready
        jne     4b
        mov     $0x1f0, %dx
        mov     $256, %ecx
        rep insw
        inc     %ebx
        cmp     $SECTORS, %ebx
        jbe     2b

        mov     $PROGRAM, %esp                  // the stack lies below the program
        call    *%rsp

gdt:    .quad   0, 0x00209a0000000000           // 64-bit code
gdt_pointer:
        .word   15
        .long   gdt
no_handlers:
        .fill   10

        .org    510
        .word   0xaa55

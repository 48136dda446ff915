# Builds the port as a shared object for this machine and as firmware for a board, and checks them.
# qexact/ holds the headers and the firmware agent, and needs no editing.
SOURCES = port.c
QX = qx
# Options for qx verify, such as --op quantize or --strict.
CHECK =

CFLAGS = -O2 -g -Wall -Wextra
# Exact results need floats that are neither fused nor kept in extra precision.
PORT_FLAGS = -std=c11 -ffp-contract=off -Iqexact/lib/include

# The board: QEMU's micro:bit, a Cortex-M0 with 16 KB of RAM.
BOARD_CC = arm-none-eabi-gcc --specs=picolibc.specs -mthumb -mcpu=cortex-m0
BOARD_CFLAGS = -Os -g -Wall -Wextra -ffunction-sections -fdata-sections
BOARD_LDFLAGS = --oslib=semihost --crt0=semihost -Tpicolibc.ld \
	-Wl,--defsym=__flash=0,--defsym=__flash_size=256K \
	-Wl,--defsym=__ram=0x20000000,--defsym=__ram_size=16K,--defsym=__stack_size=4K
BOARD_MAIN = qexact/conformance/boards/semihosting.c
AGENT_MEMORY = 10752
BOARD_RUN = qemu-system-arm -M microbit -display none -monitor none -serial none \
	-semihosting-config enable=on,target=native -kernel

AGENT_SOURCES = $(wildcard qexact/conformance/target/*.c qexact/lib/core/*.c)
AGENT_FLAGS = -Iqexact/conformance/include -Iqexact/lib/core/include -DAGENT_MEMORY=$(AGENT_MEMORY)

libport.so: $(SOURCES) $(wildcard *.h) Makefile
	$(CC) $(PORT_FLAGS) $(CFLAGS) -fPIC -shared -o $@ $(SOURCES) $(LDFLAGS) $(LDLIBS)

firmware.elf: $(SOURCES) $(wildcard *.h) $(BOARD_MAIN) Makefile
	$(BOARD_CC) $(PORT_FLAGS) $(AGENT_FLAGS) $(BOARD_CFLAGS) -o $@ \
		$(SOURCES) $(BOARD_MAIN) $(AGENT_SOURCES) $(BOARD_LDFLAGS)

verify: libport.so
	$(QX) verify --port ./libport.so $(CHECK)

verify-board: firmware.elf
	$(QX) verify --firmware '$(BOARD_RUN) firmware.elf' $(CHECK)

clean:
	rm -f libport.so firmware.elf

.PHONY: verify verify-board clean

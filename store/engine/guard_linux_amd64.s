#include "textflag.h"

GLOBL ·guardedWrite(SB), RODATA, $8
DATA ·guardedWrite(SB)/8, $write<>(SB)
GLOBL ·guardedPwrite(SB), RODATA, $8
DATA ·guardedPwrite(SB)/8, $pwrite<>(SB)
GLOBL ·guardedWritev(SB), RODATA, $8
DATA ·guardedWritev(SB)/8, $writev<>(SB)

// These are write(2), pwrite(2) and writev(2) in C's calling convention; see guardWrites.
TEXT write<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $1, AX
	MOVQ ·libcWrite(SB), R8
	JMP guard<>(SB)

TEXT pwrite<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $18, AX
	MOVQ ·libcPwrite(SB), R8
	JMP guard<>(SB)

TEXT writev<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $20, AX
	MOVQ ·libcWritev(SB), R8
	JMP guard<>(SB)

// guard makes the system call in AX. R8, which none of the three takes, holds libc's own function.
TEXT guard<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ CX, R10 // the kernel takes the fourth argument here, and overwrites CX
	SYSCALL
	TESTQ AX, AX
	JLT failed
	RET

failed:
	NEGQ AX
	CMPL DI, $2 // the log may be lost
	JLE harmless
	CMPQ AX, $28 // ENOSPC
	JEQ fatal
	CMPQ AX, $122 // EDQUOT
	JEQ fatal
	CMPQ AX, $5 // EIO
	JEQ fatal
	CMPQ AX, $27 // EFBIG
	JEQ fatal
	CMPQ AX, $30 // EROFS
	JEQ fatal

harmless:
	// Nothing was written, so libc can try again and set errno.
	MOVQ R10, CX
	JMP R8

fatal:
	MOVQ AX, DI
	MOVL $231, AX // exit_group
	SYSCALL
	RET

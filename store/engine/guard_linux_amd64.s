#include "textflag.h"

GLOBL ·guardedWriteAddress(SB), RODATA, $8
DATA ·guardedWriteAddress(SB)/8, $guardedWrite<>(SB)

// guardedWrite is write(2) in C's calling convention; see guardWrites.
TEXT guardedWrite<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL $1, AX // write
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
	MOVQ ·libcWriteAddress(SB), AX
	JMP AX

fatal:
	MOVQ AX, DI
	MOVL $231, AX // exit_group
	SYSCALL
	RET

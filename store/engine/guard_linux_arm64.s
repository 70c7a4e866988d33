#include "textflag.h"

GLOBL ·guardedWriteAddress(SB), RODATA, $8
DATA ·guardedWriteAddress(SB)/8, $guardedWrite<>(SB)

// guardedWrite is write(2) in C's calling convention; see guardWrites.
TEXT guardedWrite<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD R0, R9
	MOVD $64, R8 // write
	SVC
	TBNZ $63, R0, failed
	RET

failed:
	NEG R0, R0
	CMPW $2, R9 // the log may be lost
	BLE harmless
	CMP $28, R0 // ENOSPC
	BEQ fatal
	CMP $122, R0 // EDQUOT
	BEQ fatal
	CMP $5, R0 // EIO
	BEQ fatal
	CMP $27, R0 // EFBIG
	BEQ fatal
	CMP $30, R0 // EROFS
	BEQ fatal

harmless:
	// Nothing was written, so libc can try again and set errno.
	MOVD R9, R0
	MOVD $·libcWriteAddress(SB), R9 // in two steps, or the assembler would use a register that C expects to be kept
	MOVD (R9), R9
	JMP (R9)

fatal:
	MOVD $94, R8 // exit_group
	SVC
	RET

#include "textflag.h"

GLOBL ·guardedWrite(SB), RODATA, $8
DATA ·guardedWrite(SB)/8, $write<>(SB)
GLOBL ·guardedPwrite(SB), RODATA, $8
DATA ·guardedPwrite(SB)/8, $pwrite<>(SB)
GLOBL ·guardedWritev(SB), RODATA, $8
DATA ·guardedWritev(SB)/8, $writev<>(SB)

// These are write(2), pwrite(2) and writev(2) in C's calling convention; see guardWrites.
TEXT write<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $64, R8
	MOVD $·libcWrite(SB), R10
	JMP guard<>(SB)

TEXT pwrite<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $68, R8
	MOVD $·libcPwrite(SB), R10
	JMP guard<>(SB)

TEXT writev<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $66, R8
	MOVD $·libcWritev(SB), R10
	JMP guard<>(SB)

// guard makes the system call in R8. R10 points to the address of libc's own function: loading that in one step
// would make the assembler use a register that C expects to be kept.
TEXT guard<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD R0, R9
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
	MOVD (R10), R10
	JMP (R10)

fatal:
	MOVD $94, R8 // exit_group
	SVC
	RET

// open_from(name, flags, caller): dlopen(name, flags), which returns through `caller`.
.globl open_from
open_from:
    lea back(%rip), %rax
    push %rax
    push %rdx
    jmp dlopen@PLT
back:
    ret
.section .note.GNU-stack, "", @progbits

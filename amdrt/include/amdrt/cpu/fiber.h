// Switches between the host's stack and the stack that kernels run on.
#ifndef AMDRT_CPU_FIBER_H
#define AMDRT_CPU_FIBER_H

namespace amdrt::cpu {

// Stores this context's stack pointer in `*save` and continues the context at `resume`.
// A context is a stack pointer with a code address on top. The compiler saves the registers that
// are in use, since the statement declares all of them overwritten.
AMDRT_INLINE void switch_stack(char **save, char *resume) {
#if defined(__x86_64__)
  asm volatile("lea -128(%%rsp), %%rsp\n\t" // Step over the red zone.
               "push %%rbp\n\t"
               "lea 1f(%%rip), %%rax\n\t"
               "push %%rax\n\t"
               "mov %%rsp, (%0)\n\t"
               "mov %1, %%rsp\n\t"
               "pop %%rax\n\t"
               "jmp *%%rax\n"
               "1:\n\t"
               "pop %%rbp\n\t"
               "lea 128(%%rsp), %%rsp"
               : "+D"(save), "+S"(resume)
               :
               : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                 "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                 "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#if defined(__AVX512F__)
                 "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24",
                 "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2",
                 "k3", "k4", "k5", "k6", "k7",
#endif
                 "cc", "memory");
#elif defined(__aarch64__)
  register char **x0 asm("x0") = save;
  register char *x1 asm("x1") = resume;
  asm volatile("adr x2, 1f\n\t"
               "stp x2, x29, [sp, #-16]!\n\t"
               "mov x2, sp\n\t"
               "str x2, [%0]\n\t"
               "mov sp, %1\n\t"
               "ldp x16, x29, [sp], #16\n\t"
               "mov x30, xzr\n\t"
               "br x16\n"
               "1:\n\t"
               "hint #36" // A landing pad where branch targets are checked.
               : "+r"(x0), "+r"(x1)
               :
               : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                 "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
                 "x27", "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9",
                 "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21",
                 "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "cc",
                 "memory");
#else
#error "amdrt runs kernels on x86-64 and AArch64 processors only"
#endif
}

// A context that starts `entry`, which must not return, on the empty stack that ends at `top`.
AMDRT_INLINE char *new_context(char *top, void (*entry)()) {
  void **words = reinterpret_cast<void **>(top) - 2;
  words[0] = reinterpret_cast<void *>(entry);
  words[1] = nullptr; // Ends a debugger's backtrace.
  return reinterpret_cast<char *>(words);
}

// Makes one of valgrind's client requests. A real processor sees rotations that cancel, and gives 0.
AMDRT_INLINE uint64_t ask_valgrind([[maybe_unused]] uint64_t request,
                                   [[maybe_unused]] const void *start = nullptr,
                                   [[maybe_unused]] uint64_t bytes = 0) {
  uint64_t answer = 0;
#if defined(__x86_64__)
  const uint64_t words[6] = {request, reinterpret_cast<uint64_t>(start), bytes};
  asm volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi; xchg %%rbx, %%rbx"
               : "+d"(answer)
               : "a"(words)
               : "cc", "memory");
#endif
  return answer;
}

AMDRT_INLINE bool under_valgrind() { return ask_valgrind(0x1001) != 0; }

// Valgrind forbids the part of a stack that calls have returned from. This allows it again.
__attribute__((cold, noinline)) static void reopen_stack(const char *start, size_t bytes) {
  ask_valgrind(0x4d430001, start, bytes);
}

} // namespace amdrt::cpu

#endif

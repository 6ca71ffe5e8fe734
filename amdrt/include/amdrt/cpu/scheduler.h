// Runs the threads of one block on one host thread.
//
// Threads run one after another in a plain loop (entry.h) until one of them has to wait at a
// barrier or a wave function. The rest of that block then runs as fibers. All fibers use the same
// guarded stack, and a waiting fiber's part of it, usually a few hundred bytes, is copied aside.
// That is sound because a GPU thread's local variables are private to it, and it needs one memory
// mapping for each core where separate stacks would need two thousand.
#ifndef AMDRT_CPU_SCHEDULER_H
#define AMDRT_CPU_SCHEDULER_H

#include <amdrt/cpu/fiber.h>

// Nothing takes their addresses, so the compiler can keep them in registers.
static __thread uint3 threadIdx, blockIdx;
static __thread dim3 blockDim, gridDim;

namespace amdrt::cpu {

// One host thread's share of a launch. src/host/launch.rs has the same layout.
struct Launch {
  uint32_t grid[3], block[3];
  const void *const *arguments;
  uint64_t *next_block; // Shared by all host threads, which claim `chunk` blocks at a time.
  uint64_t blocks, chunk;
  char *stack_top, *dynamic_shared;
  char *message; // Receives the reason for a failure.
  size_t message_size, dynamic_shared_bytes;
};

// How far a thread has come: a statement number for each call that it is in, and a count for each
// loop. src/code/compiler/converge.rs adds the code that keeps it up to date.
struct Position {
  static constexpr unsigned capacity = 31;
  uint32_t depth;
  uint32_t steps[capacity + 1]; // The last takes the writes of every level that does not fit.

  uint32_t &top() { return steps[depth < capacity ? depth : capacity]; }

  // Negative if this thread is behind `other`, and zero if they are at the same place.
  int compare(const Position &other) const {
    for (unsigned i = 0; i <= depth && i <= other.depth && i < capacity; ++i)
      if (steps[i] != other.steps[i])
        return steps[i] < other.steps[i] ? -1 : 1;
    return int(depth) - int(other.depth);
  }
};

// What the lanes that met at a wave function brought to it.
struct Exchange {
  uint64_t lanes, nonzero;
  uint64_t words[wave_size];
};

enum class Stop { returned, at_barrier, at_wave, failed };

struct Fiber {
  uint3 index;
  uint32_t stack_bytes; // Zero until it has started.
  uint64_t word;
  Position position;
};

struct State {
  const Launch *launch;
  void (*entry)();
  void (*schedule)(State &); // Set by the first wait, so that modules with none omit the scheduler.
  char *host, *kernel, *dynamic_shared;
  uint64_t block, chunk_end;
  Stop stop;
  uint64_t word;
  Position *position, unscheduled;
  const char *barrier_file;
  int barrier_line, barrier_votes, barrier_result;
  Fiber *fibers;
  char *stacks;
  size_t stack_stride;
  Exchange exchange;
};

static __thread State state;
static __thread bool in_fibers;

AMDRT_INLINE unsigned thread_number() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__attribute__((cold, noinline)) static void report(const char *file, int line, const char *what,
                                                   const char *detail) {
  __builtin_snprintf(state.launch->message, state.launch->message_size,
                     "%s:%d: %s%s, in block (%u, %u, %u), thread (%u, %u, %u)", file, line, what,
                     detail, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y,
                     threadIdx.z);
  state.stop = Stop::failed;
}

// Abandons the launch from inside a kernel.
[[noreturn]] __attribute__((cold, noinline)) static void
fail(const char *file, int line, const char *what, const char *detail) {
  report(file, line, what, detail);
  switch_stack(&state.kernel, state.host);
  __builtin_unreachable();
}

// Makes room for `bytes` of stack from each of the block's threads.
__attribute__((cold, noinline)) static bool grow_stacks(size_t bytes) {
  State &s = state;
  const size_t threads = blockDim.x * blockDim.y * blockDim.z;
  const size_t stride = (bytes + bytes / 4 + 63) & ~size_t(63);
  if (!s.fibers)
    s.fibers = static_cast<Fiber *>(__builtin_malloc(threads * sizeof(Fiber)));
  char *stacks = static_cast<char *>(__builtin_realloc(s.stacks, threads * stride));
  if (stacks)
    s.stacks = stacks;
  if (!stacks || !s.fibers) {
    report("amdrt", 0, "no memory is left for the threads' local variables", "");
    return false;
  }
  for (size_t i = threads - 1; i > 0; --i)
    __builtin_memmove(stacks + i * stride, stacks + i * s.stack_stride, s.stack_stride);
  s.stack_stride = stride;
  return true;
}

// A short stack goes word by word: wider loads would stall on the stores that have just built it.
AMDRT_INLINE void copy_stack(char *to, const char *from, size_t bytes) {
  if (bytes > 512)
    return (void)__builtin_memcpy(to, from, bytes);
  for (size_t i = 0; i < bytes; i += 8) {
    uint64_t word;
    __builtin_memcpy(&word, from + i, 8);
    asm("" : "+r"(word));
    __builtin_memcpy(to + i, &word, 8);
  }
}

// Finishes the current block, one of whose threads has just stopped to wait.
static void schedule(State &s) {
  char *const top = s.launch->stack_top;
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z, first = thread_number();
  const unsigned waves = (threads + wave_size - 1) / wave_size;
  if (!s.fibers && !grow_stacks(top - s.kernel))
    return;

  const bool watched = under_valgrind();
  uint64_t ready[1024 / wave_size] = {};
  uint3 index = threadIdx;
  for (unsigned i = first; i < threads; ++i) {
    Fiber &fiber = s.fibers[i];
    fiber.index = index;
    fiber.stack_bytes = fiber.position.depth = fiber.position.steps[0] = 0;
    ready[i / wave_size] |= uint64_t(1) << i % wave_size;
    if (++index.x == blockDim.x && (index.x = 0, ++index.y == blockDim.y))
      index.y = 0, ++index.z;
  }
  s.fibers[first].position = s.unscheduled;

  // The first thread to be visited is the one that has stopped, and is still on the stack.
  for (bool on_stack = true, waiting = true; waiting;) {
    waiting = false;
    for (unsigned wave = 0; wave < waves; ++wave) {
      Fiber *const fibers = s.fibers + wave * wave_size;
      uint64_t running = ready[wave], at_wave = 0, at_barrier = 0;
      while (running) {
        for (; running; running &= running - 1) {
          const unsigned lane = __builtin_ctzll(running), thread = wave * wave_size + lane;
          Fiber &fiber = fibers[lane];
          if (!on_stack) {
            char *context = top - fiber.stack_bytes;
            if (watched)
              reopen_stack(context, fiber.stack_bytes);
            if (fiber.stack_bytes)
              copy_stack(context, s.stacks + thread * s.stack_stride, fiber.stack_bytes);
            else
              context = new_context(top, s.entry);
            threadIdx = fiber.index;
            s.position = &fiber.position;
            switch_stack(&s.host, context);
          }
          on_stack = false;
          if (s.stop == Stop::returned)
            continue;
          const size_t bytes = top - s.kernel;
          if (s.stop == Stop::failed || (bytes > s.stack_stride && !grow_stacks(bytes)))
            return;
          copy_stack(s.stacks + thread * s.stack_stride, s.kernel, bytes);
          fiber.stack_bytes = bytes;
          fiber.word = s.word;
          (s.stop == Stop::at_wave ? at_wave : at_barrier) |= uint64_t(1) << lane;
        }

        // Only the lanes that are furthest behind go on, since they may yet join the others.
        const Position *earliest = nullptr;
        uint64_t nonzero = 0;
        for (uint64_t rest = at_wave; rest; rest &= rest - 1) {
          const unsigned lane = __builtin_ctzll(rest);
          const Fiber &fiber = fibers[lane];
          const int order = earliest ? fiber.position.compare(*earliest) : -1;
          if (order < 0)
            earliest = &fiber.position, running = 0;
          if (order <= 0)
            running |= uint64_t(1) << lane;
          s.exchange.words[lane] = fiber.word;
          nonzero |= uint64_t(fiber.word != 0) << lane;
        }
        s.exchange.lanes = running;
        s.exchange.nonzero = nonzero & running;
        at_wave &= ~running;
      }
      ready[wave] = at_barrier;
      waiting |= at_barrier != 0;
    }
    s.barrier_result = s.barrier_votes;
    s.barrier_votes = s.barrier_line = 0;
  }
}

static void leave_stack(State &s) { switch_stack(&s.kernel, s.host); }

// The state, at an address that the compiler keeps instead of asking the loader for it again.
AMDRT_INLINE State &own_state() {
  State *address = &state;
  asm("" : "+r"(address));
  return *address;
}

AMDRT_INLINE void wait(State &s, Stop why) {
  s.stop = why;
  s.schedule = schedule;
  in_fibers = true;
  // Other threads run during this call. An opaque callee makes the compiler assume as much, even
  // of shared variables whose addresses it has never seen taken.
  void (*leave)(State &) = leave_stack;
  asm volatile("" : "+r"(leave));
  leave(s);
}

// Waits for every thread of the block that has not returned. Gives the number that voted true.
__attribute__((noinline)) static int barrier(bool vote, const char *file, int line) {
  State &s = own_state();
  if (s.barrier_line == 0) {
    s.barrier_file = file;
    s.barrier_line = line;
  } else if (s.barrier_line != line ||
             (s.barrier_file != file && __builtin_strcmp(s.barrier_file, file) != 0)) {
    static __thread char other[256];
    __builtin_snprintf(other, sizeof other, "%s:%d", s.barrier_file, s.barrier_line);
    fail(file, line, "this barrier can never complete, since other threads wait at ", other);
  }
  s.barrier_votes += vote;
  wait(s, Stop::at_barrier);
  return s.barrier_result;
}

// Waits for the lanes of the wave that reach the same place. The result lasts until the next wait.
__attribute__((noinline)) static Exchange &exchange(uint64_t word) {
  State &s = own_state();
  s.word = word;
  wait(s, Stop::at_wave);
  return s.exchange;
}

} // namespace amdrt::cpu

// Lasts for a call or a loop that holds wave functions.
struct __amdrt_level {
  amdrt::cpu::State &state = amdrt::cpu::own_state();
  __amdrt_level() {
    ++state.position->depth;
    state.position->top() = 0;
  }
  ~__amdrt_level() { --state.position->depth; }
};

// Lasts for one turn of such a loop.
struct __amdrt_turn {
  amdrt::cpu::State &state = amdrt::cpu::own_state();
  __amdrt_turn() {
    ++state.position->depth;
    state.position->top() = 0;
  }
  ~__amdrt_turn() {
    --state.position->depth;
    ++state.position->top();
  }
};

// Precedes a statement that holds a wave function.
AMDRT_INLINE void __amdrt_at(uint32_t statement) { amdrt::cpu::state.position->top() = statement; }

#endif

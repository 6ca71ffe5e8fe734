// Threads that share handles.
#include "check.h"
#include <pthread.h>

enum { THREADS = 4, TURNS = 40, WORDS = 64 };

static amdrt_buffer pair[2];
static pthread_key_t key;

static void run_threads(void *(*work)(void *)) {
  pthread_t threads[THREADS];
  uint32_t numbers[THREADS];
  EACH(i, THREADS) {
    numbers[i] = (uint32_t)i;
    EXPECT(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
  }
  EACH(i, THREADS) pthread_join(threads[i], NULL);
}

// Copies both ways between two buffers, which would deadlock if locks followed the parameters.
// Every call writes a whole buffer with one value, so a mixture shows that two were not ordered.
static void *cross(void *number) {
  uint32_t own = *(uint32_t *)number, words[WORDS];
  amdrt_stream mine;
  OK(amdrt_stream_create(device, NULL, &mine));
  EACH(turn, TURNS) {
    OK(amdrt_fill(mine, pair[own % 2], 0, AMDRT_WHOLE, &own, sizeof own));
    OK(amdrt_copy(turn % 2 ? mine : stream, pair[1 - own % 2], 0, pair[own % 2], 0, sizeof words));
    OK(amdrt_download(mine, words, pair[turn % 2], 0, sizeof words));
    EACH(i, WORDS) EXPECT(words[i] == words[0] && words[i] < THREADS);
  }
  OK(amdrt_stream_destroy(mine));
  return NULL;
}

static amdrt_status destroyed[THREADS];

// Uses a buffer until it is gone. Each thread would destroy it, at its own time.
static void *race(void *number) {
  uint32_t own = *(uint32_t *)number, word;
  for (size_t turn = 0; turn < TURNS + own; ++turn) {
    amdrt_status status = amdrt_download(stream, &word, pair[0], 0, sizeof word);
    EXPECT(status == AMDRT_OK ? word < THREADS : status == AMDRT_ERROR_INVALID_HANDLE);
  }
  destroyed[own] = amdrt_buffer_destroy(pair[0]);
  return NULL;
}

// Runs while its thread is ending, perhaps after the library has freed that thread's message.
static void at_thread_exit(void *buffer) {
  EXPECT(amdrt_last_error() != NULL);
  OK(amdrt_fill(stream, buffer, 0, 2, "y", 1));
  EXPECT(holds(buffer, "yy", 2));
  OK(amdrt_buffer_destroy(buffer));
  FAILS(INVALID_HANDLE, amdrt_buffer_destroy(buffer));
  SAYS("was destroyed");
}

static void *own_message(void *number) {
  EXPECT(strcmp(amdrt_last_error(), "") == 0);
  if (*(uint32_t *)number % 2) FAILS(INVALID_HANDLE, amdrt_event_destroy(NULL));
  pthread_setspecific(key, buffer_of("xx", 2));
  return NULL;
}

void check_threads(void) {
  size_t before = amdrt_handle_count(), winners = 0;
  EACH(i, 2) OK(amdrt_buffer_create(stream, WORDS * sizeof(uint32_t), &pair[i]));
  run_threads(cross);
  run_threads(race);
  EACH(i, THREADS) winners += destroyed[i] == AMDRT_OK;
  EXPECT(winners == 1);
  OK(amdrt_buffer_destroy(pair[1]));

  FAILS(INVALID_HANDLE, amdrt_graph_destroy(NULL));
  EXPECT(pthread_key_create(&key, at_thread_exit) == 0);
  run_threads(own_message);
  SAYS("amdrt_graph_destroy");
  EXPECT(amdrt_handle_count() == before);
}

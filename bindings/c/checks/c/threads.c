// Threads that share handles.
#define _POSIX_C_SOURCE 200809L
#include "check.h"
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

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

static sem_t gate, started;

static void hold_stream(amdrt_status status, void *user) {
  (void)status, (void)user;
  sem_wait(&gate);
}

static void *download_behind_gate(void *buffer) {
  char bytes[4];
  sem_post(&started);
  amdrt_status status = amdrt_download(stream, bytes, buffer, 0, 4);
  EXPECT(status == AMDRT_OK ? memcmp(bytes, "kept", 4) == 0 : status == AMDRT_ERROR_INVALID_HANDLE);
  return NULL;
}

// Hangs if a call that waits keeps other threads from making and destroying handles.
static void destroy_during_a_wait(void) {
  amdrt_buffer buffer = buffer_of("kept", 4);
  amdrt_pool pool;
  pthread_t thread;
  sem_init(&gate, 0, 0), sem_init(&started, 0, 0);
  OK(amdrt_stream_add_callback(stream, hold_stream, NULL));
  EXPECT(pthread_create(&thread, NULL, download_behind_gate, buffer) == 0);
  sem_wait(&started);
  nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
  OK(amdrt_pool_open_default(device, &pool));
  OK(amdrt_pool_destroy(pool));
  OK(amdrt_buffer_destroy(buffer));
  sem_post(&gate);
  pthread_join(thread, NULL);
  OK(amdrt_stream_synchronize(stream));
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
  destroy_during_a_wait();

  FAILS(INVALID_HANDLE, amdrt_graph_destroy(NULL));
  EXPECT(pthread_key_create(&key, at_thread_exit) == 0);
  run_threads(own_message);
  SAYS("amdrt_graph_destroy");
  EXPECT(amdrt_handle_count() == before);
}

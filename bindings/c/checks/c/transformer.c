// Operators on tokens.
#include "check.h"

enum { TOKENS = 2, CAPACITY = 5, HEADS = 2, SIZE = 8 };

static void embeddings(amdrt_dtype dtype) {
  Array *table = ARRAY(dtype, CAPACITY, SIZE), *out = ARRAY(dtype, 1, TOKENS, SIZE);
  amdrt_tensor ids = {BUFFER_OF(((uint32_t[]){3, 99})), 0, AMDRT_U32, 2, {1, TOKENS}, {0}};
  OK(amdrt_embedding(stream, &ids, &table->t, &out->t));
  EACH(i, SIZE) out->v[i] = table->v[3 * SIZE + i], out->v[SIZE + i] = 0;
  MATCHES(out);
  OK(amdrt_add_positions(stream, &out->t, &table->t, &(amdrt_position){.index = 1}));
  EACH(i, TOKENS * SIZE) out->v[i] += table->v[SIZE + i];
  MATCHES(out);
  OK(amdrt_buffer_destroy(ids.buffer));
}

static void rotate(double *pair, size_t apart, double angle) {
  double a = pair[0], b = pair[apart];
  pair[0] = a * cos(angle) - b * sin(angle), pair[apart] = a * sin(angle) + b * cos(angle);
}

static void ropes(amdrt_dtype dtype) {
  Array *x = ARRAY(dtype, 1, TOKENS, HEADS, SIZE), *out = ARRAY(dtype, 1, TOKENS, HEADS, SIZE);
  amdrt_rope rope;
  OK(amdrt_rope_create(stream, AMDRT_PAIR_HALVES, SIZE, 100, &rope));
  OK(amdrt_rope_apply(stream, rope, &x->t, &(amdrt_position){.index = 7}, &out->t));
  OK(amdrt_rope_destroy(rope));
  memcpy(out->v, x->v, x->count * sizeof(double));
  EACH(head, TOKENS * HEADS)
    EACH(i, SIZE / 2)
      rotate(out->v + head * SIZE + i, SIZE / 2, (7 + head / HEADS) * pow(100, -2.0 * i / SIZE));
  MATCHES(out);

  const double frequencies[] = {1.5, 0.25};
  OK(amdrt_rope_create_from(stream, AMDRT_PAIR_ADJACENT, frequencies, 2, &rope));
  OK(amdrt_rope_apply(stream, rope, &x->t, NULL, &x->t));
  OK(amdrt_rope_destroy(rope));
  EACH(head, TOKENS * HEADS)
    EACH(i, 2) rotate(x->v + head * SIZE + 2 * i, 1, head / HEADS * frequencies[i]);
  MATCHES(x);
}

// Both heads share one key head. Query t sees the keys before seen[t] that the mask allows.
static void attend(Array *q, Array *k, Array *v, double scale, const size_t *seen,
                   const uint8_t *mask, Array *out) {
  EACH(head, TOKENS * HEADS) {
    double total = 0, sums[SIZE] = {0};
    EACH(key, seen[head / HEADS]) {
      double score = 0;
      EACH(i, SIZE) score += scale * q->v[head * SIZE + i] * k->v[key * SIZE + i];
      double weight = mask && !mask[key] ? 0 : exp(score);
      total += weight;
      EACH(i, SIZE) sums[i] += weight * v->v[key * SIZE + i];
    }
    EACH(i, SIZE) out->v[head * SIZE + i] = sums[i] / total;
  }
}

static void attention(amdrt_dtype dtype) {
  Array *q = ARRAY(dtype, 1, TOKENS, HEADS, SIZE), *out = ARRAY(dtype, 1, TOKENS, HEADS, SIZE);
  Array *k = ARRAY(dtype, 1, CAPACITY, 1, SIZE), *v = ARRAY(dtype, 1, CAPACITY, 1, SIZE);
  const uint8_t visible[CAPACITY] = {1, 0, 1, 1, 0};
  amdrt_tensor mask = {BUFFER_OF(visible), 0, AMDRT_U8, 2, {1, CAPACITY}, {0}};
  amdrt_attention_options masked = {.scale = 2, .key_mask = &mask};
  OK(amdrt_attention(stream, &q->t, &k->t, &v->t, &out->t, &masked));
  attend(q, k, v, 2, (size_t[]){CAPACITY, CAPACITY}, visible, out);
  MATCHES(out);
  OK(amdrt_buffer_destroy(mask.buffer));

  // One graph decodes at two positions.
  Array *fresh = ARRAY(dtype, 1, TOKENS, 1, SIZE);
  amdrt_tensor indices = {BUFFER_OF((uint32_t[]){1}), 0, AMDRT_U32, 0, {0}, {0}};
  amdrt_position position = {.indices = &indices};
  amdrt_attention_options cached = {.causal = 1, .position = &position};
  amdrt_graph step;
  OK(amdrt_capture_begin(stream));
  OK(amdrt_append(stream, &fresh->t, &position, &k->t));
  OK(amdrt_attention(stream, &q->t, &k->t, &v->t, &out->t, &cached));
  OK(amdrt_advance(stream, &indices, TOKENS));
  OK(amdrt_capture_end(stream, &step));
  for (size_t at = 1; at + TOKENS <= CAPACITY; at += TOKENS) {
    OK(amdrt_graph_replay(stream, step));
    memcpy(k->v + at * SIZE, fresh->v, fresh->count * sizeof(double));
    MATCHES(k);
    attend(q, k, v, 1 / sqrt(SIZE), (size_t[]){at + 1, at + 2}, NULL, out);
    MATCHES(out);
  }
  OK(amdrt_graph_destroy(step));
  OK(amdrt_buffer_destroy(indices.buffer));
}

void check_transformer(amdrt_dtype dtype) {
  embeddings(dtype);
  ropes(dtype);
  attention(dtype);
}

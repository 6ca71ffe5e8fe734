// Bad input is an error that changes nothing.
#include "check.h"

static void handles(void) {
  amdrt_buffer stale = buffer_of("old", 3), fresh;
  size_t size = 7;
  OK(amdrt_buffer_destroy(stale));
  fresh = buffer_of("new", 3);
  FAILS(INVALID_HANDLE, amdrt_buffer_destroy(stale));
  SAYS("`buffer` was destroyed");
  FAILS(INVALID_HANDLE, amdrt_buffer_get_size(stale, &size));
  EXPECT(size == 0);
  FAILS(INVALID_HANDLE, amdrt_copy(stream, fresh, 0, stale, 0, 3));
  SAYS("`from` was destroyed");
  FAILS(INVALID_HANDLE, amdrt_stream_destroy((amdrt_stream)fresh));
  SAYS("kind buffer, not stream");
  FAILS(INVALID_HANDLE, amdrt_buffer_destroy((amdrt_buffer)&size));
  SAYS("never a handle");
  EXPECT(holds(fresh, "new", 3));
  SAYS("never a handle");
  OK(amdrt_buffer_destroy(fresh));

  FAILS(INVALID_HANDLE, amdrt_buffer_create(NULL, 1, &fresh));
  EXPECT(fresh == NULL);
  FAILS(INVALID_HANDLE, amdrt_device_destroy(NULL));
  FAILS(INVALID_HANDLE, amdrt_pool_trim(NULL));
  FAILS(INVALID_HANDLE, amdrt_event_synchronize(NULL));
  FAILS(INVALID_HANDLE, amdrt_module_destroy(NULL));
  FAILS(INVALID_HANDLE, amdrt_launch(stream, NULL, amdrt_launch_config_linear(1, 1), NULL, 0));
  FAILS(INVALID_HANDLE, amdrt_graph_replay(stream, NULL));
  FAILS(INVALID_HANDLE, amdrt_fft_forward(stream, NULL, NULL, 0, NULL, 0));
  FAILS(INVALID_HANDLE, amdrt_rope_apply(stream, NULL, NULL, NULL, NULL));
  EXPECT(strcmp(amdrt_status_name(AMDRT_ERROR_OVERLAP), "AMDRT_ERROR_OVERLAP") == 0);
  EXPECT(amdrt_status_name(-1) != NULL);
}

static void parameters(void) {
  amdrt_device none = device;
  amdrt_stream other;
  amdrt_buffer buffer = buffer_of("abcdefgh", 8), huge;
  char host[8];
  FAILS(INVALID_ARGUMENT, amdrt_device_open("\xff", &none));
  EXPECT(none == NULL);
  FAILS(INVALID_ARGUMENT, amdrt_device_open("cpu", NULL));
  FAILS(INVALID_ARGUMENT, amdrt_device_get_info(device, NULL));
  FAILS(INVALID_ARGUMENT,
        amdrt_stream_create(device, &(amdrt_stream_options){.priority = 9}, &other));
  FAILS(UNSUPPORTED,
        amdrt_stream_create(device, &(amdrt_stream_options){.reserved[3] = 1}, &other));
  FAILS(INVALID_ARGUMENT, amdrt_stream_add_callback(stream, NULL, NULL));
  FAILS(OUT_OF_MEMORY, amdrt_buffer_create(stream, SIZE_MAX, &huge));
  FAILS(OUT_OF_MEMORY, amdrt_buffer_create(stream, SIZE_MAX / 4, &huge));
  FAILS(INVALID_ARGUMENT, amdrt_buffer_create_from(stream, host, SIZE_MAX, &huge));
  FAILS(INVALID_ARGUMENT, amdrt_upload(stream, buffer, 0, NULL, 1));
  FAILS(INVALID_ARGUMENT, amdrt_upload(stream, buffer, 5, "1234", 4));
  FAILS(INVALID_ARGUMENT, amdrt_upload(stream, buffer, SIZE_MAX, "12", 2));
  FAILS(INVALID_ARGUMENT, amdrt_upload(stream, buffer, 0, "12", SIZE_MAX));
  FAILS(INVALID_ARGUMENT, amdrt_download(stream, NULL, buffer, 0, 1));
  FAILS(INVALID_ARGUMENT, amdrt_download(stream, host, buffer, 9, 0));
  FAILS(INVALID_ARGUMENT, amdrt_copy(stream, buffer, 4, buffer, 0, SIZE_MAX));
  FAILS(INVALID_ARGUMENT, amdrt_fill(stream, buffer, 0, 6, "123", 3));
  FAILS(INVALID_ARGUMENT, amdrt_fill(stream, buffer, 0, 6, "1234", 4));
  FAILS(OVERLAP, amdrt_copy(stream, buffer, 3, buffer, 0, 4));
  EXPECT(holds(buffer, "abcdefgh", 8));
  OK(amdrt_buffer_destroy(buffer));
}

static void tensors(void) {
  Array *x = ARRAY(AMDRT_F32, 2, 4), *out = ARRAY(AMDRT_F32, 2, 4);
  amdrt_tensor wrong[10];
  EACH(i, COUNT(wrong)) wrong[i] = out->t;
  wrong[0].dtype = 0;
  wrong[1].dtype = AMDRT_I32;
  wrong[2].rank = UINT32_MAX;
  wrong[3].shape[0] = 3;
  wrong[4].shape[0] = wrong[4].shape[1] = SIZE_MAX / 2 + 2;
  wrong[5].strides[0] = SIZE_MAX, wrong[5].strides[1] = 1;
  wrong[6].strides[0] = wrong[6].strides[1] = 1;
  wrong[7].offset = 2;
  wrong[8].shape[1] = 3;
  wrong[9].rank = 0;
  EACH(i, COUNT(wrong)) {
    FAILS(INVALID_ARGUMENT, amdrt_softmax(stream, &x->t, &wrong[i]));
    FAILS(INVALID_ARGUMENT, amdrt_activate(stream, &x->t, AMDRT_RELU, &wrong[i]));
  }
  FAILS(INVALID_ARGUMENT, amdrt_activate(stream, &wrong[9], AMDRT_TANH, &wrong[9]));
  SAYS("its rank is 0");
  FAILS(INVALID_ARGUMENT, amdrt_softmax(stream, NULL, &out->t));
  FAILS(INVALID_ARGUMENT, amdrt_activate(stream, &x->t, AMDRT_ADD, &out->t));
  FAILS(INVALID_ARGUMENT, amdrt_gemm(stream, 1, &x->t, &x->t, 0, &out->t, NULL));
  FAILS(UNSUPPORTED, amdrt_norm(stream, &x->t, &out->t, &(amdrt_norm_options){.reserved = {1}}));
  FAILS(OVERLAP, amdrt_softmax(stream, &out->t, &out->t));
  amdrt_tensor shifted = out->t;
  shifted.offset -= 4;
  FAILS(OVERLAP, amdrt_activate(stream, &shifted, AMDRT_RELU, &out->t));
  MATCHES(out);

  amdrt_tensor empty = {.buffer = x->t.buffer, .dtype = AMDRT_F32, .rank = 2, .shape = {0, 4}};
  OK(amdrt_softmax(stream, &empty, &empty));
}

void check_misuse(void) {
  handles();
  parameters();
  tensors();
}

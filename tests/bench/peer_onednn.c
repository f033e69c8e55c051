/* oneDNN, version 2 or 3. */
#include <dlfcn.h>
#include <dnnl.h>
#include <stdlib.h>
#include <string.h>

#include "libraries.h"
#include "support.h"

enum { SOURCE, DESTINATION, TENSOR_COUNT, RANK = 4 };

typedef struct {
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t tensors[TENSOR_COUNT];
} operation;

static void require(dnnl_status_t status) {
  if (status != dnnl_success) die(EXIT_FAILURE, "oneDNN failed with status %d", (int)status);
}

static dnnl_memory_t wrap_tensor(dnnl_engine_t engine, const ref_pool *pool, ref_shape shape,
                                 void *data) {
  static const dnnl_data_type_t types[DTYPE_COUNT] = {
      [REF_F32] = dnnl_f32, [REF_I8] = dnnl_s8, [REF_U8] = dnnl_u8};
  const dnnl_dims_t sizes = {(dnnl_dim_t)shape.n, (dnnl_dim_t)shape.c, (dnnl_dim_t)shape.h,
                             (dnnl_dim_t)shape.w};
  const dnnl_format_tag_t order = pool->layout == REF_NHWC ? dnnl_nhwc : dnnl_nchw;
  dnnl_memory_desc_t description;
  dnnl_memory_t memory = NULL;
#if DNNL_VERSION_MAJOR >= 3
  require(dnnl_memory_desc_create_with_tag(&description, RANK, sizes, types[pool->dtype], order));
  require(dnnl_memory_create(&memory, description, engine, data));
  dnnl_memory_desc_destroy(description);
#else
  require(dnnl_memory_desc_init_by_tag(&description, RANK, sizes, types[pool->dtype], order));
  require(dnnl_memory_create(&memory, &description, engine, data));
#endif
  return memory;
}

static dnnl_alg_kind_t algorithm_of(const ref_pool *pool) {
  if (pool->op == REF_MAX) return dnnl_pooling_max;
  return pool->divisor == REF_DIVISOR_VALID ? dnnl_pooling_avg_exclude_padding
                                            : dnnl_pooling_avg_include_padding;
}

/* NULL if oneDNN has no implementation. */
static dnnl_primitive_desc_t plan_pooling(const operation *o, const layer *l) {
  const ref_pool *p = &l->pool;
  const dnnl_dims_t window = {p->y.size, p->x.size}, stride = {p->y.stride, p->x.stride};
  const dnnl_dims_t before = {p->y.pad_before, p->x.pad_before};
  const dnnl_dims_t after = {layer_full_pad_bottom(l), layer_full_pad_right(l)};
#if DNNL_VERSION_MAJOR >= 3
  const_dnnl_memory_desc_t from = NULL, to = NULL;
#else
  const dnnl_memory_desc_t *from = NULL, *to = NULL;
#endif
  require(dnnl_memory_get_memory_desc(o->tensors[SOURCE].memory, &from));
  require(dnnl_memory_get_memory_desc(o->tensors[DESTINATION].memory, &to));
  dnnl_primitive_desc_t plan = NULL;
#if DNNL_VERSION_MAJOR >= 3
  const dnnl_dims_t no_dilation = {0};
  const dnnl_status_t status = dnnl_pooling_forward_primitive_desc_create(
      &plan, o->engine, dnnl_forward_inference, algorithm_of(p), from, to, stride, window,
      no_dilation, before, after, NULL);
#else
  dnnl_pooling_desc_t pooling;
  dnnl_status_t status = dnnl_pooling_forward_desc_init(
      &pooling, dnnl_forward_inference, algorithm_of(p), from, to, stride, window, before, after);
  if (status == dnnl_success)
    status = dnnl_primitive_desc_create(&plan, &pooling, NULL, o->engine, NULL);
#endif
  return status == dnnl_success ? plan : NULL;
}

static void run(const void *state, void *out) {
  (void)out;
  const operation *o = state;
  dnnl_primitive_execute(o->primitive, o->stream, TENSOR_COUNT, o->tensors);
}

static void release(void *state) {
  operation *o = state;
  dnnl_primitive_destroy(o->primitive);
  for (size_t i = 0; i < TENSOR_COUNT; i++) dnnl_memory_destroy(o->tensors[i].memory);
  dnnl_stream_destroy(o->stream);
  dnnl_engine_destroy(o->engine);
  free(o);
}

/* OpenMP has read its environment before main, so OMP_NUM_THREADS would come too late. */
static void use_one_thread(void) {
  void (*set_threads)(int) = (void (*)(int))dlsym(RTLD_DEFAULT, "omp_set_num_threads");
  if (set_threads) set_threads(1);
}

void add_onednn(contest *c) {
  use_one_thread();
  const layer *l = &c->layer;
  operation *o = resize(NULL, 1, sizeof *o);
  *o = (operation){.tensors = {[SOURCE].arg = DNNL_ARG_SRC, [DESTINATION].arg = DNNL_ARG_DST}};
  require(dnnl_engine_create(&o->engine, dnnl_cpu, 0));
  require(dnnl_stream_create(&o->stream, o->engine, dnnl_stream_default_flags));
  o->tensors[SOURCE].memory = wrap_tensor(o->engine, &l->pool, l->input, c->in);
  o->tensors[DESTINATION].memory = wrap_tensor(o->engine, &l->pool, l->output, c->out);

  dnnl_primitive_desc_t plan = plan_pooling(o, l);
  const char *implementation = "";
  if (plan) require(dnnl_primitive_desc_query(plan, dnnl_query_impl_info_str, 0, &implementation));
  /* The NCHW fallbacks are reference code, and beating them would prove nothing. */
  if (plan && (l->pool.layout == REF_NHWC || strstr(implementation, "jit"))) {
    require(dnnl_primitive_create(&o->primitive, plan));
    contender *added = contest_add_with_state(c, ONEDNN, implementation, run, o, release);
    /* The padding that stands in for ceil mode is counted too. */
    if (l->pool.divisor == REF_DIVISOR_PADDED) added->meaning.divisor = REF_DIVISOR_KERNEL;
  } else {
    release(o);
  }
  dnnl_primitive_desc_destroy(plan);
}

void hold_onednn_to(extension e) {
  require(dnnl_set_max_cpu_isa(e == SSE4 ? dnnl_cpu_isa_sse41 : dnnl_cpu_isa_avx2));
}

char *onednn_version(void) {
  const dnnl_version_t *version = dnnl_version();
  return text_of("%d.%d.%d", version->major, version->minor, version->patch);
}

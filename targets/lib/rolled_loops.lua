-- For a target's `prelude` and `loop_pragma`. Templates unroll what pays, and the budget counts
-- each loop once, but clang would unroll further. gcc does not, unless it is given a pragma.
return {
  pragma = "POOLGEN_KEEP_LOOP",
  prelude = [[
#ifdef __clang__
#define POOLGEN_KEEP_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define POOLGEN_KEEP_LOOP
#endif]],
}

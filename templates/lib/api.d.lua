---@meta
-- What the generator gives to templates. Read by people and by the language server; never run.

---An integer that the kernel computes. One that is known now is a plain Lua integer instead.
---`//` and `%` are C's, so keep their operands from being negative.
---@class Unknown
---@operator add(Index): Index
---@operator sub(Index): Index
---@operator mul(Index): Index
---@operator idiv(Index): Index
---@operator mod(Index): Index
---@operator unm: Index

---@alias Index Unknown|integer
---A boolean if it is decided now. So `if less(a, b)` asks whether it may hold, and `== true`
---whether it must. For arithmetic, `util.one_if` makes it an Index.
---@alias Condition Unknown|boolean

---@class Pointer A place in a span of a tensor or buffer. Accesses stay inside the span.
---@class Value The result of a vector operation. It can be used until its block ends.

---@param index Index
---@return integer? value nil unless it is known now
function known(index) end

---Tells a Value from the other forms of a divisor.
---@param divisor Divisor
---@return boolean
function is_value(divisor) end

---@param a Index
---@param b Index
---@return Index
function min(a, b) end

---@param a Index
---@param b Index
---@return Index
function max(a, b) end

---@param a Index
---@param b Index
---@return Condition
function less(a, b) end

---@param a Index
---@param b Index
---@return Condition
function at_most(a, b) end

---@param a Index
---@param b Index
---@return Condition
function equal(a, b) end

---@param a Condition
---@param b Condition
---@return Condition
function both(a, b) end

---`a // b`, for an `a` that may outgrow a 32-bit target's indices: a sum of products of indices.
---@param a Index
---@param b Index
---@return Index
function wide_quotient(a, b) end

---@class Axis
---@field name "z"|"y"|"x"
---@field input Index
---@field output Index
---@field size Index The taps of a window. Unknown where that follows from an open input.
---@field extent Index The dilated window.
---@field stride integer Unknown, like the next, in a general kernel.
---@field dilation integer
---@field pad_before Index
---@field pad_after Index
---@field clips_before boolean Whether a window may start before the input.
---@field clips_after boolean
---@field is_binned boolean Its windows are bins: `size` is the longest, and `stride` only typical.

---A tensor of either layout is `planes` x depth x height x width x `channels`. Unless the pool is
---ordered, its depth is folded into the other axes where it can be.
---@class Pool
---@field planes Index The images; in NCHW, times the channels.
---@field channels Index Of a pixel: 1 in NCHW.
---@field rank integer Along an axis that the pool lacks, all sizes are 1.
---@field z Axis
---@field y Axis
---@field x Axis
---@field in_pixel Index From one pixel of the input to the next, in elements. Operands apply these.
---@field out_pixel Index
---@field in_row Index Likewise from row to row.
---@field out_row Index
---@field in_layer Index Likewise along the depth.
---@field out_layer Index
---@field is_deep boolean Whether a depth is left to walk.
---@field has_gaps boolean Whether rows or pixels may lie apart. Nothing may be stored between.
---@field has_runs boolean Whether the windows are sure to be consecutive runs of memory.
---@field taps Index Of a whole window.
---@field part Index Which of the `parts` a call computes.
---@field parts Index 1 unless the kernel runs in parts.
---@field counts_pads Index 1 if the divisor counts padding.
---@field counts_all Index 1 if it also counts what lies past the padding.
---@field element_bytes integer
---@field op "max"|"avg"|"l2"
---@field dtype "f32"|"f16"|"bf16"|"i8"|"u8"|"i16"
---@field layout "nchw"|"nhwc"
---@field adaptive boolean
---@field ceil boolean Whether output sizes may be rounded up.
---@field l2_form "sum"|"mean"|"scaled"
---@field nan "any"|"propagate"|"skip" Only a maximum skips.
---@field quant_in {scale: number, zero_point: integer}
---@field quant_out {scale: number, zero_point: integer}
---@field requantises boolean Whether those two differ.
---@field rounding string As --rounding, with _ for -.
---@field indices "none"|"plane"|"tensor"|"tensor_colmajor"
---@field ordered boolean Whether the result depends on the order of a window's taps.
---@field divisor "valid"|"padded"|"kernel"|"number"|"open" The last in a general kernel.
---@field divisor_number Index 0 unless the divisor is a number.
---@field clamp? {low: number|Index, high: number|Index}
---@field codes? {low: number, high: number} The range of an integer type.
---@field may_tile boolean Whether --unroll allows unrolling more than one window.
---@field stack_bytes integer The target's budget for buffers.
---@field registers integer The target's vector registers.
---@field code_instructions integer The target's budget for code.

---The first argument of most methods says what to call the result in the emitted code.
---@class (partial) Builder
---@field input Pointer
---@field output Pointer
---@field indices? Pointer Laid out like the output.
---@field when fun(b: Builder, condition: Condition, body: fun(), otherwise?: fun())
---@field section fun(b: Builder, comment: string?, body: fun()) A block of its own.
---@field region fun(b: Builder, comment: string?, body: fun()) Only a comment above it.
---@field foresee fun(b: Builder, more: number, body: fun()) So many times its code will follow.
---@field let fun(b: Builder, name: string, value: Index): Index
---@field at fun(b: Builder, name: string, base: Pointer, offset: Index): Pointer
---@field accumulator fun(b: Builder, name: string, start: Value): Value For `assign` to change.
---@field assign fun(b: Builder, accumulator: Value, value: Value)
local Builder = {}

---Runs from `first` up to, not including, `limit`.
---@param name string
---@param first Index
---@param limit Index
---@param step integer
---@param body fun(index: Index)
function Builder:loop(name, first, limit, step, body) end

---Covers `length` elements with vectors, up to `group` at a time. `whole_only` saves the code for
---an open length below one vector, by making that a rule; with masks, it masks every vector.
---`least_lanes` uses only the lanes that a scalable vector is sure to have, and so needs no loop.
---@param name string
---@param v Vector
---@param length Index
---@param options {group?: integer, whole_only?: boolean, least_lanes?: boolean}
---@param body fun(group: Lanes[])
function Builder:strip(name, v, length, options, body) end

---Names a tap after its place, and so what is made from it. Returns the tap.
---@param tap Value
---@param place Place
---@param number integer? Of its vector in a group.
---@param step integer Along x from lane to lane; 0 if lanes run another way.
---@return Value
function Builder:label(tap, place, number, step) end

---Adds a rule to the kernel. If it is known to be broken, the candidate is dropped at once.
---@param id string
---@param need Condition
---@param why string
function Builder:assume(id, need, why) end

---The same address, but its accesses must stay in the like span that is `distance` further on.
---@param base Pointer
---@param distance Index
---@return Pointer
function Builder:beyond(base, distance) end

---Starts a smaller span. Of a tensor, those of further ways follow it directly; of a smaller span,
---they keep their distance.
---@param name string
---@param base Pointer
---@param offset Index
---@param size Index
---@param slack? integer How much further accesses may reach, which the caller knows to be safe.
---@return Pointer
function Builder:slice(name, base, offset, size, slack) end

---Whether `index` is sure not to lie before the span.
---@param pointer Pointer
---@param index Index
---@return boolean
function Builder:reaches_back(pointer, index) end

---Room on the stack. It is always accessed in whole vectors.
---@param name string
---@param v Vector
---@param lanes integer
---@return Pointer
function Builder:buffer(name, v, lanes) end

---@alias Unary fun(v: Vector, a: Value, name?: string): Value
---@alias Binary fun(v: Vector, a: Value, b: Value, name?: string): Value
---@alias Choice fun(v: Vector, a: Value, b: Value, c: Value, d: Value, name: string): Value
---@alias Counted fun(v: Vector, a: Value, b: Value, n: Index, name?: string): Value

---docs/writing-targets.md defines the operations. Using a missing one drops the candidate.
---@class (partial) Vector
---@field lanes integer The least, if it is scalable.
---@field is_scalable boolean
---@field masks boolean Whether a strip ends in a partial vector, rather than one that steps back.
---@field has_wider boolean Whether the target has a register of the same types with more lanes.
---@field ways integer Independent vectors in one value, for as many planes.
---@field registers integer That one value takes.
---@field align integer Of its loads, in elements.
---@field store_align integer
---@field lane_bytes integer
---@field narrow? Vector What `add_groups` takes.
---@field subtotals? Vector What `extend` takes.
---@field floats? Vector What `to_float` gives and `round` takes.
---@field offsets? Vector What a Choice takes as a tap's offset, if not the vector itself.
---@field wide? Vector What `wide_even` and `wide_odd` give and `interleave` takes.
---@field has fun(v: Vector, operation: string): boolean
---@field slides_dearly fun(v: Vector): boolean Whether a slide takes several operations.
---@field need fun(v: Vector, operation: string) Drops the candidate at once if it lacks that.
---@field splat fun(v: Vector, number: number|Index|integer[], name: string, note?: string): Value
---@field max Binary
---@field min Binary
---@field add Binary
---@field mul Binary
---@field div Binary
---@field sqrt Unary
---@field mul_unfused Binary
---@field max_propagate Binary
---@field max_skip Binary
---@field at_least Binary
---@field at_most Binary
---@field if_greater Choice
---@field if_greater_or_nan Choice
---@field add_numbers Unary
---@field to_float Unary
---@field round Unary
---@field extend Unary
---@field wide_even Unary
---@field wide_odd Unary
---@field interleave Binary
---@field add_groups fun(v: Vector, a: Value): Value
---@field add_weighted Binary
---@field total_max Unary
---@field total_add Unary
---@field first Counted
---@field blend Counted
---@field shift_in Counted
---@field slide Counted
---@field spread Unary
---@field permute fun(v: Vector, a: Value, sources: integer[]): Value
---@field permute_two fun(v: Vector, a: Value, b: Value, sources: integer[]): Value
---@field even Binary
---@field odd Binary
---@field even_groups Counted
---@field odd_groups Counted
---@field zip_blocks fun(v: Vector, a: Value, n: integer, name?: string): Value
---@field fold_low Counted
---@field fold_high Counted
local Vector = {}

---Lanes past `count` are undefined. Without it, loads and stores take `lanes` elements.
---@param from Pointer
---@param index Index
---@param count? Index
---@param name? string
---@return Value
function Vector:load(from, index, count, name) end

---Loads every `stride`th element. With a `phase`, each has that place in a group of `stride`
---elements that may all be read.
---@param from Pointer
---@param index Index
---@param count Index?
---@param stride integer
---@param phase? integer
---@param name? string
---@return Value
function Vector:load_every(from, index, count, stride, phase, name) end

---May also overwrite `spare` elements after the `count`.
---@param to Pointer
---@param index Index
---@param value Value
---@param count? Index
---@param spare? integer
function Vector:store(to, index, value, count, spare) end

---Stores `base` + i * `step` + lane i of `offsets`.
---@param to Pointer
---@param index Index
---@param offsets Value
---@param count Index
---@param base Index
---@param step Index
function Vector:store_indices(to, index, offsets, count, base, step) end

---@alias Divisor Index|integer[]|Value One for all lanes, or one for each.

---A reducer, bound to a pool and a vector.
---@class (partial) Reduction
---@field is_sum boolean Else a tap may be taken twice, and no divisor is used.
---@field vector Vector That of the values from `prepare` up to `finish`, which gives one to store.
---@field prepare? fun(tap: Value): Value Applied to each element of the input.
---@field identity fun(of?: Vector): Value What changes no result, for padding and idle lanes.
---@field combine fun(a: Value, b: Value): Value
---@field total fun(value: Value): Value Combines all lanes into lane 0.
---@field finish fun(value: Value, divisor: Divisor, factors?: Weights): Value Divides and rescales.

---docs/writing-targets.md defines rules and their fields.
---@class Rule
---@field id string
---@field when? string
---@field need string
---@field why string
---@field source? string

---What lib/family.lua makes of a family.
---@class Template
---@field rules? Rule[]
---@field variants? fun(p: Pool, v: Vector): table[] Each has a `name`, and becomes a candidate.
---@field emit fun(b: Builder, p: Pool, v: Vector, reduction: Reduction, variant: table): string

---Replaces each `{name}` in `text` by its value in `more`, or else in `names`.
---@param text string
---@param names table
---@param more? table
---@return string
function fill(text, names, more) end

---@param description Template
---@return Template
function template(description) end

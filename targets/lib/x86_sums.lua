-- x86 vectors that sum a whole register of integers at a time, in several registers of wider lanes.
-- Their lanes are in the order that unpacking gives, which packing undoes, so that nothing crosses
-- a block of 16 bytes. Two taps are widened and added by one multiplication.
local memory = require "targets.lib.x86_memory"
local simd = require "targets.lib.simd"
local spell = require "targets.lib.spell"

local NEED = "op == avg && rounding == tflite && (!known(inner) || inner >= lanes)"
-- Where one register at a time cannot compete, as small windows leave registers to spare.
local OUTCLASSED = "op == avg && rounding == tflite && known(inner) && inner >= 4 * lanes"
  .. " && known(taps) && taps <= 9 && unroll == auto"
local PIN = '__asm__("" : "+v"(%s)); /* Else gcc loads it again for each use. */\n  '

-- By the type of an element: the sums of the neighbouring ones in `%s`.
local pair_sums = {
  i8 = "{mm}maddubs_epi16({mm}set1_epi8(1), %s)",
  u8 = "{mm}maddubs_epi16(%s, {mm}set1_epi8(1))",
  i16 = "{mm}madd_epi16(%s, {mm}set1_epi16(1))",
}

---Defines a function that makes a value of `k` from C for each of its registers.
---@param k Kind
---@param name string
---@param parameters string
---@param register fun(i: integer): string
---@param setup? string
---@return string
local function maker(k, name, parameters, register, setup)
  name = name .. "_" .. k.tag
  if k.helpers[name] then return "@" .. name end
  local lines = { fill(setup or "", k) .. k.type .. " result;" }
  for i = 0, k.registers - 1 do
    lines[#lines + 1] = ("result.r%d = %s;"):format(i, fill(register(i), k))
  end
  lines[#lines + 1] = "return result;"
  return spell.define(k.helpers, k.type, name, fill(parameters, k), table.unpack(lines))
end

---Spells what `one`, a vector of one of its registers, does lane by lane.
---@param k Kind
---@param one VectorKind
local function lanewise(k, one)
  local function lifted(name, spelling)
    local function register(i)
      local member = ".r" .. i
      return spell.applied(spelling, { a = "a" .. member, b = "b" .. member })
    end
    local call = maker(k, name, "{type} a, {type} b", register)
    local cost, more = spelling.cost or 1, spelling.library_cost or 0
    return { call .. "($a, $b)", cost = k.registers * cost, library_cost = k.registers * more }
  end
  for _, name in ipairs { "add", "mul", "min", "max", "div" } do
    k.ops[name] = lifted(name, one.ops[name])
  end
  k.ops.mul_round = { n = {} }
  for n, spelling in pairs(one.ops.mul_round.n) do
    k.ops.mul_round.n[n] = lifted("mul_round" .. n, spelling)
  end
  k.ops.splat = maker(k, "repeat", "{int} a", function() return "a" end)
    .. "("
    .. one.ops.splat
    .. ")"

  local function reloaded(i) return "{mm}loadu_{si}((const {int} *)p + " .. i .. ")" end
  k.ops.reload = maker(k, "reload", "const void *p", reloaded) .. "($p)"
  local stores = {}
  for i = 1, k.registers do
    stores[i] = fill("{mm}storeu_{si}(({int} *)p + {i}, a.r{i});", k, { i = i - 1 })
  end
  local parameters = "void *p, " .. k.type .. " a"
  k.ops.spill = spell.define(k.helpers, "void", "spill_" .. k.tag, parameters, table.unpack(stores))
    .. "($p, $a)"
end

---@param i integer
---@param bits integer
---@param a string
---@param b string
---@return string
local function unpacked(i, bits, a, b)
  return ("{mm}unpack%s_epi%d(%s, %s)"):format(i % 2 == 0 and "lo" or "hi", bits, a, b)
end

---Spells how elements become lanes twice as wide.
---@param k Kind
local function widening(k)
  local bits, signs = 8 * k.element_bytes, "{mm}setzero_{si}()"
  if k.storage == "i16" then
    signs = "{mm}srai_epi16(a, 15)"
  elseif k.storage == "i8" then
    signs = k.bits == 512 and "{mm}movm_epi8({mm}movepi8_mask(a))"
      or "{mm}cmpgt_epi8({mm}setzero_{si}(), a)"
  end
  local function extended(i) return unpacked(i, bits, "a", "upper") end
  local function summed(i) return pair_sums[k.storage]:format(unpacked(i, bits, "a", "b")) end
  local upper = "const {int} upper = " .. signs .. ";\n  "
  local widen = maker(k, "widen_" .. k.storage, "{int} a", extended, PIN:format "a" .. upper)
  local sum = maker(
    k,
    "widen_sum_" .. k.storage,
    "{int} a, {int} b",
    summed,
    PIN:format "a" .. PIN:format "b"
  )
  k.ops.widen = { widen .. "($a)", cost = k.storage == "u8" and 2 or 3 }
  k.ops.widen_sum = { sum .. "($a, $b)", cost = 4 }
end

---Spells how bytes become lanes four times as wide, by way of `words`.
---@param k Kind
---@param words VectorKind
local function extending(k, words)
  local function extended(i)
    local half = "a.r" .. i // 2
    return unpacked(i, 16, half, "{mm}srai_epi16(" .. half .. ", 15)")
  end
  local extend = maker(k, "extend", words.c_type .. " a", extended)
  k.ops.extend = { extend .. "($a)", cost = 6 }
  k.ops.widen = { extend .. "(" .. words.ops.widen[1] .. ")", cost = 6 + words.ops.widen.cost }
end

---@param k Kind
---@param bytes VectorKind
local function storing(k, bytes)
  local halves = k.registers == 2 and "$a.r0, $a.r1"
    or "{mm}packs_epi32($a.r0, $a.r1), {mm}packs_epi32($a.r2, $a.r3)"
  local packed = { a = fill("{mm}" .. memory.packs[k.storage] .. "(" .. halves .. ")", k) }
  k.ops.store = { spell.applied(bytes.ops.store, packed), cost = k.registers - 1 }
  if k.bits < 512 then return end
  k.ops.store_part = { spell.applied(bytes.ops.store_part.any, packed), cost = k.registers - 0.5 }
end

---Appends them to the `vectors` of a target whose widest register is `r`.
---@param vectors VectorKind[]
---@param helpers table<string, string>
---@param r Register
return function(vectors, helpers, r)
  local function widest(storage, compute)
    for _, vector in ipairs(vectors) do
      if vector.storage == storage and vector.compute == compute then return vector end
    end
  end

  ---@param words? VectorKind
  local function add(storage, compute, words)
    local bytes, one = widest(storage, storage), widest(storage, compute)
    local k =
      { storage = storage, helpers = helpers, ops = {}, registers = bytes.lanes // one.lanes }
    k.mm, k.si, k.int, k.bits = r.mm, r.si, r.int, r.bits
    k.element_bytes, k.tag = spell.types[storage].bytes, compute .. "x" .. bytes.lanes
    local members = spell.list(k.registers, function(i) return "r" .. i end)
    k.type =
      simd.helper(k, k.tag, { members = members }) "typedef struct { {int} {members}; } {self};"
    table.insert(one.rules, {
      id = "width",
      need = "!(" .. OUTCLASSED .. ")",
      why = "several registers at a time suit this pool",
    })
    lanewise(k, one)
    storing(k, bytes)
    if words then
      extending(k, words)
    else
      widening(k)
    end
    vectors[#vectors + 1] = {
      name = storage .. k.tag,
      storage = storage,
      compute = compute,
      lanes = bytes.lanes,
      registers = k.registers,
      c_type = k.type,
      loader = bytes.name,
      subtotals = words and words.name,
      rules = { { id = "width", need = NEED, why = "it suits plain averages across channels" } },
      ops = k.ops,
    }
    return vectors[#vectors]
  end

  add("i8", "i32", add("i8", "i16"))
  add("u8", "i32", add("u8", "i16"))
  add("i16", "i32")
end

-- What instruction sets with registers of a fixed width have in common: each shape of register
-- holds every pairing of storage and compute type.
local spell = require "targets.lib.spell"

local simd = {}

---A shape of register. Spellings may use its other fields as `{names}`.
---@class Register
---@field bytes integer In each way.
---@field ways? integer
---@field need? string The pools that it can be best at. Leaving out others keeps the search short.
---@field only? table<string, boolean>
---@field holds? fun(storage: string, compute: string): boolean Leaves out other pairings.
---@field nan_flag? StatusFlag Of its floats.
---@field compares_halves? boolean Whether it takes a maximum of f16 or bf16 without widening.
---@field [string] any

---One kind of vector in the making. Spellings may use its fields, and its register's, as `{names}`.
---@class Kind: Register
---@field ways integer
---@field storage string
---@field compute string
---@field is_float boolean
---@field widens boolean Whether its lanes are wider than what it stores.
---@field is_helper boolean Whether it only finishes the results of narrower lanes.
---@field element_bytes integer
---@field lanes integer
---@field lane_bytes integer
---@field lane_bits integer
---@field tag string Names its helpers.
---@field n_bytes string C for the size of `$n` lanes.
---@field helpers table<string, string>
---@field ops Spellings
---@field denormal_flag? StatusFlag
---@field type string The C type of a value. The target sets this and the next.
---@field order_type string

local PAIRINGS = {
  { "f32", "f32" },
  { "f16", "f16" },
  { "f16", "f32" },
  { "bf16", "bf16" },
  { "bf16", "f32" },
  { "i8", "i8" },
  { "i8", "i16" },
  { "i8", "i32" },
  { "u8", "u8" },
  { "u8", "i16" },
  { "u8", "i32" },
  { "i16", "i16" },
  { "i16", "i32" },
}

-- The `need` of a register that has one of half its width, and of one that has one of twice.
simd.wide_need = "!known(inner) || inner <= lanes / 4 || inner > lanes / 2"
  .. " || inner == lanes / 2 && known(w * kw) && kw == sw"
  .. " || known(kw) && kw > 2 * sw"
simd.narrow_need = "!known(inner) && known(taps) && taps <= 27 || known(inner) && inner <= lanes"
  .. " || known(kw) && kw > 100 && (!known(inner) || inner > 8)" -- More pixels fit the stack.

---@param r Register
---@param storage string
---@param compute string
---@return string
local function name_of(r, storage, compute)
  local types = storage == compute and storage or storage .. compute
  local ways = (r.ways or 1) > 1 and "x" .. r.ways or ""
  return types .. "x" .. r.bytes // spell.types[compute].bytes .. ways
end

---Gives `k` these operations, with the names in them filled in.
---@param k Kind
---@param spellings table<string, Spelling>
---@param more? table Further names.
function simd.spell(k, spellings, more)
  for operation, spelling in pairs(spellings) do
    k.ops[operation] = type(spelling) == "string" and fill(spelling, k, more)
      or { fill(spelling[1], k, more), cost = spelling.cost, library_cost = spelling.library_cost }
  end
end

---Defines a helper from the C that follows the call, in which `{self}` is its name. Names are
---filled in, and the result is what to call it by.
---@param k Kind
---@param name string
---@param more? table Further names.
---@return fun(text: string): string
function simd.helper(k, name, more)
  local names = more or {}
  name = fill(name, k, names)
  return function(text)
    names.self = "@" .. name
    k.helpers[name] = k.helpers[name] or fill(text, k, names)
    return names.self
  end
end

---Returns what spells the accesses of a kind, by whether and what it widens.
---@param direct fun(k: Kind)
---@param from_bytes fun(k: Kind)
---@param from_halfwords fun(k: Kind)
---@return fun(k: Kind)
function simd.accesses(direct, from_bytes, from_halfwords)
  return function(k)
    if not k.widens then return direct(k) end
    return (k.element_bytes == 1 and from_bytes or from_halfwords)(k)
  end
end

---Spells a partial store that makes one access for each bit in its count of bytes.
---@param k Kind
---@param pattern string
---@param first number The cost of the first access.
---@param further number The cost of each after it.
function simd.store_in_pieces(k, pattern, first, further)
  pattern = fill(pattern, k)
  local pieces, by_count = { [0] = 0 }, {}
  for n = 1, k.lanes - 1 do
    pieces[n] = pieces[n >> 1] + (n & 1)
    by_count[n] = { pattern, cost = first + further * (pieces[n] - 1) }
  end
  k.ops.store_part = { any = { pattern, cost = 12 }, n = by_count }
end

---@param r Register
---@param storage string
---@param compute string
---@param helpers table<string, string>
---@return Kind
local function kind(r, storage, compute, helpers)
  local size = spell.types[compute].bytes
  local k = {
    ways = 1,
    storage = storage,
    compute = compute,
    is_float = compute == "f32",
    widens = storage ~= compute,
    lanes = r.bytes // size,
    element_bytes = spell.types[storage].bytes,
    lane_bytes = size,
    lane_bits = 8 * size,
    tag = name_of(r, compute, compute),
    n_bytes = size > 1 and "$n * " .. size or "$n",
    helpers = helpers,
    ops = {},
  }
  return spell.merge(k, r)
end

---The first register holds every pairing, and takes any pool that needs to sum bytes in 32 bits.
---In the others those only help narrower lanes. A register with `only` holds just those compute
---types, for tensors of 8 and 32 bits.
---@param registers Register[]
---@param helpers table<string, string>
---@param describe fun(k: Kind) Spells its operations.
---@return VectorKind[]
function simd.vectors(registers, helpers, describe)
  local vectors, usual = {}, { f32 = true, i8 = true, u8 = true, i16 = true }
  for i, r in ipairs(registers) do
    for _, pairing in ipairs(PAIRINGS) do
      local storage, compute = table.unpack(pairing)
      local bytes = spell.types[storage].bytes
      local pools = i == 1 or (r.only or usual)[compute] or storage == "i16"
      local is_held = not r.only or pools and bytes ~= 2
      if compute == "f16" or compute == "bf16" then is_held = r.compares_halves or false end
      if is_held and (not r.holds or r.holds(storage, compute)) then
        local k = kind(r, storage, compute, helpers)
        k.is_helper = not pools
        if i == 1 and compute == "i32" and bytes == 1 then k.need = nil end
        if k.is_helper then k.need = "0" end
        describe(k)
        vectors[#vectors + 1] = {
          name = name_of(r, storage, compute),
          storage = storage,
          compute = compute,
          lanes = k.lanes,
          ways = k.ways,
          registers = k.registers,
          c_type = k.type,
          nan_flag = k.is_float and k.nan_flag or nil,
          denormal_flag = k.denormal_flag,
          order_type = k.order_type,
          narrow = k.ops.add_groups and name_of(r, storage, storage),
          loader = k.loader,
          wide = k.ops.wide_even and name_of(r, storage, k.lane_bytes == 1 and "i16" or "i32"),
          floats = k.ops.to_float and name_of(r, "f32", "f32"),
          rules = {
            k.need and { id = "width", need = k.need, why = "another width suits this pool" },
          },
          ops = k.ops,
        }
      end
    end
  end
  return vectors
end

return simd

-- AI Engine loads and stores, which widen and narrow where a vector computes in wider lanes. The
-- hardware ignores the low bits of an address, so a vector is moved in pieces that are all aligned.
local helpers = require "targets.lib.aie_helpers"
local spell = require "targets.lib.spell"

---A register's lanes as they lie in a tensor.
---@class AieStored
---@field register AieRegister
---@field name string
---@field element string The C type in the tensor.
---@field widen string Makes a register of the stored vector `x`.
---@field narrow string Makes a stored vector of the register `a`.
---@field cost number Of either conversion.
---@field read string In portable C, a lane of `p[i]`.
---@field written string In portable C, an element of `a.lane[i]`.
---@field rounds? boolean If so, a load and a store may not give every element back.

---@class AieAccess
---@field load string
---@field store string

local memory = {}

---@param r AieRegister
---@param storage string
---@param has_uint16 boolean If so, unsigned bytes widen to that.
---@return AieStored
function memory.stored(r, storage, has_uint16)
  local element = spell.types[storage].c_name
  local s = { register = r, name = storage .. r.name, element = element, cost = 0 }
  s.read, s.written = "p[i]", (element == r.element and "" or "(" .. element .. ")") .. "a.lane[i]"
  if r.compute == "bf16" then
    s.name, s.widen = r.name, "aie::vector_cast<bfloat16>(x)"
    s.narrow = "aie::vector_cast<uint16_t>(a)"
  elseif r.compute == storage then
    s.name, s.widen, s.narrow = r.name, "x", "a"
  elseif storage == "bf16" then
    local accumulator = "aie::accum<accfloat, " .. r.lanes .. ">"
    s.widen = accumulator .. "(aie::vector_cast<bfloat16>(x)).to_vector<float>()"
    s.narrow = "aie::vector_cast<uint16_t>(" .. accumulator .. "(a).to_vector<bfloat16>())"
    s.read, s.written = "@float_of_bf16(p[i])", "@bf16_of_float(a.lane[i])"
    s.cost, s.rounds = 1, true
  elseif r.compute == "i32" then
    local accumulator = "aie::accum<acc32, " .. r.lanes .. ">"
    s.widen = accumulator .. "(x).to_vector<int32_t>()"
    s.narrow, s.cost = accumulator .. "(a).to_vector<" .. element .. ">()", 1
  elseif storage == "u8" and has_uint16 then
    s.widen = "aie::vector_cast<int16_t>(x.unpack())"
    s.narrow = "aie::vector_cast<uint16_t>(a).pack<uint8_t>()"
  else
    s.widen, s.narrow = "x.unpack()", "a.pack<" .. element .. ">()"
  end
  return s
end

---@param s AieStored
---@param name string
---@param is_counted boolean
---@param device string
---@return string
local function storer(s, name, is_counted, device)
  local r = s.register
  local parameters = s.element .. " *p, " .. r.c_type .. (is_counted and " a, ptrdiff_t n" or " a")
  local host = helpers.each_lane(is_counted and "n" or r.lanes) .. " p[i] = " .. s.written .. ";"
  return helpers.define(r.helpers, "void", name .. s.name, parameters, device, host)
end

---@param s AieStored
---@return AieAccess
local function whole(s)
  local r = s.register
  local device = "const auto x = aie::load_v<" .. r.lanes .. ">(p);\n  return " .. s.widen .. ";"
  return {
    load = helpers.producer(r, "load_" .. s.name, "const " .. s.element .. " *p", device, s.read),
    store = storer(s, "store_", false, "aie::store_v(p, " .. s.narrow .. ");"),
  }
end

---Accesses to the pieces that hold any of the first `n` lanes.
---@param s AieStored
---@param piece integer In lanes.
---@return AieAccess
local function in_pieces(s, piece)
  local r = s.register
  local loads = "aie::vector<" .. s.element .. ", " .. r.lanes .. "> x;"
  local stores = "const auto x = " .. s.narrow .. ";"
  for at = 0, r.lanes - 1, piece do
    local start, address, index = "\n  if (n > " .. at .. ") ", "p + " .. at, at // piece
    if at == 0 then
      start, address = "\n  ", "p"
    end
    loads = ("%s%sx.insert(%d, aie::load_v<%d>(%s));"):format(loads, start, index, piece, address)
    stores = ("%s%saie::store_v(%s, x.extract<%d>(%d));"):format(
      stores,
      start,
      address,
      piece,
      index
    )
  end
  loads = loads .. "\n  return " .. s.widen .. ";"
  local by, parameters = "_by" .. piece .. "_", "const " .. s.element .. " *p, ptrdiff_t n"
  return {
    load = helpers.producer(
      r,
      "load" .. by .. s.name,
      parameters,
      loads,
      "i < n ? " .. s.read .. " : 0"
    ),
    store = storer(s, "store" .. by, true, stores),
  }
end

---Returns a function that stores `n` lanes, one at a time.
---@param s AieStored
---@return string
local function lane_storer(s)
  local each = helpers.each_lane "n" .. " p[i] = "
  local device = s.element == "uint16_t"
      and "const auto x = " .. s.narrow .. ";\n  " .. each .. "x.get((unsigned)i);"
    or each .. "(" .. s.element .. ")a.get((unsigned)i);"
  return storer(s, "store_lanes_", true, device)
end

---Spells accesses at any multiple of `align` lanes.
---@param s AieStored
---@param align integer
---@param is_natural boolean Whether the hardware moves the whole vector at that alignment.
---@return Spellings
function memory.aligned(s, align, is_natural)
  local lanes, first = s.register.lanes, "@first_" .. s.register.name
  local ops = {}
  local unmerged = s.rounds and { lane_storer(s) .. "($p, $a, $n)", cost = lanes }
  if is_natural then
    local access = whole(s)
    ops.load = { access.load .. "($p)", cost = s.cost }
    ops.store = { access.store .. "($p, $a)", cost = s.cost }
    if align == lanes then
      local merged = first .. "($a, " .. ops.load[1] .. ", $n)"
      ops.load_part = ops.load
      ops.store_part = unmerged
        or { access.store .. "($p, " .. merged .. ")", cost = 2 * s.cost + 1 }
      return ops
    end
  end

  -- Pieces that are half a register take a move for each pair.
  local access = in_pieces(s, align)
  local function cost(n) return s.cost + (is_natural and 0 or n // align // 2) end
  ops.load = ops.load or { access.load .. "($p, " .. lanes .. ")", cost = cost(lanes) }
  ops.store = ops.store or { access.store .. "($p, $a, " .. lanes .. ")", cost = cost(lanes) }
  ops.load_part = { any = { access.load .. "($p, $n)", cost = cost(lanes) }, n = {} }
  local merged = first .. "($a, " .. ops.load_part.any[1] .. ", $n)"
  ops.store_part = {
    any = unmerged or { access.store .. "($p, " .. merged .. ", $n)", cost = 2 * cost(lanes) + 1 },
    n = {},
  }
  for n = align, lanes - 1, align do
    ops.load_part.n[n] = { ops.load_part.any[1], cost = cost(n) }
    ops.store_part.n[n] = { access.store .. "($p, $a, $n)", cost = cost(n) }
  end
  return ops
end

---Spells the loads of `aligned`, and stores of one lane at a time, which may go anywhere.
---@param s AieStored
---@param aligned Spellings
---@return Spellings
function memory.lanewise(s, aligned)
  local lanes, store = s.register.lanes, lane_storer(s)
  local part = { any = { store .. "($p, $a, $n)", cost = lanes }, n = {} }
  for n = 1, lanes - 1 do
    part.n[n] = { part.any[1], cost = n }
  end
  return {
    load = aligned.load,
    load_part = aligned.load_part,
    store = { store .. "($p, $a, " .. lanes .. ")", cost = lanes },
    store_part = part,
  }
end

return memory

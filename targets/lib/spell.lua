-- Small tools for writing spellings.
local spell = {}

---@type table<string, {c_name: string, bytes: integer, is_float?: boolean}>
spell.types = {
  f32 = { c_name = "float", bytes = 4, is_float = true },
  f16 = { c_name = "uint16_t", bytes = 2, is_float = true },
  bf16 = { c_name = "uint16_t", bytes = 2, is_float = true },
  i8 = { c_name = "int8_t", bytes = 1 },
  u8 = { c_name = "uint8_t", bytes = 1 },
  i16 = { c_name = "int16_t", bytes = 2 },
  i32 = { c_name = "int32_t", bytes = 4 },
  i64 = { c_name = "int64_t", bytes = 8 },
}

---Between what is loaded or stored, and lanes.
---@class Conversion
---@field widen string Lanes of the loaded `%s`.
---@field narrow string What to store.
---@field widen_cost number
---@field narrow_cost number

---@param widen string
---@param widen_cost number
---@param narrow string
---@param narrow_cost number
---@return Conversion
function spell.conversion(widen, widen_cost, narrow, narrow_cost)
  return { widen = widen, narrow = narrow, widen_cost = widen_cost, narrow_cost = narrow_cost }
end

---@param first integer
---@param last integer
---@param spelling_of fun(n: integer): Spelling?
---@return table<integer, Spelling>
function spell.each(first, last, spelling_of)
  local spellings = {}
  for n = first, last do
    spellings[n] = spelling_of(n)
  end
  return spellings
end

---The same spelling for each count from `first` to `last`.
---@param first integer
---@param last integer
---@param spelling Spelling
---@return table<integer, Spelling>
function spell.alike(first, last, spelling)
  return spell.each(first, last, function() return spelling end)
end

---Returns `item(0)` onwards, with commas between.
---@param count integer
---@param item fun(i: integer): string|integer
---@return string
function spell.list(count, item)
  local items = {}
  for i = 1, count do
    items[i] = item(i - 1)
  end
  return table.concat(items, ", ")
end

---Copies the entries of `from` into `into`, which it returns.
---@generic T: table
---@param into T
---@param from table
---@return T
function spell.merge(into, from)
  for key, value in pairs(from) do
    into[key] = value
  end
  return into
end

local DOLLAR = ("$"):byte()

---Returns the pattern of `spelling`, with C for the placeholders that `operands` has letters of.
---@param spelling string|table Not a choice by count.
---@param operands table<string, string>
---@return string
function spell.applied(spelling, operands)
  local pattern = type(spelling) == "string" and spelling or spelling[1]
  local pieces, start = {}, 1
  for at = 1, #pattern do
    local value = pattern:byte(at) == DOLLAR and operands[pattern:sub(at + 1, at + 1)]
    if value then
      pieces[#pieces + 1], start = pattern:sub(start, at - 1) .. value, at + 2
    end
  end
  return table.concat(pieces) .. pattern:sub(start)
end

---@alias Speller fun(pattern: string, cost?: number, more?: table): Spelling

---Returns what spells a pattern with `names` filled in. Each operation costs `unit`, if given.
---@param names table
---@param unit? number
---@return Speller
function spell.speller(names, unit)
  return function(pattern, cost, more)
    return { fill(pattern, names, more), cost = unit and (cost or 1) * unit or cost }
  end
end

---@param name string
---@param ... string|integer
---@return string
function spell.call(name, ...) return name .. "(" .. table.concat({ ... }, ", ") .. ")" end

---Defines a helper function from the lines of its body, and returns the name to call it by.
---@param helpers table<string, string>
---@param result string
---@param name string
---@param parameters string
---@param ... string
---@return string
function spell.define(helpers, result, name, parameters, ...)
  local body = table.concat({ ... }, "\n  ")
  helpers[name] = ("static inline %s @%s(%s) {\n  %s\n}"):format(result, name, parameters, body)
  return "@" .. name
end

return spell

---@meta
-- The tables of a target's description, for the language server; docs/writing-targets.md defines
-- them. templates/lib/api.d.lua has what templates share: `Rule` and `fill`.

---@alias Spelling string|{[1]: string, cost: number, library_cost?: number, exact?: string}
---@alias Spellings table<string, Spelling|{n: table<integer, Spelling>, any?: Spelling}>

---@class StatusFlag
---@field start? string[]
---@field test string
---@field finish? string[]
---@field attribute? string
---@field cycles? number

---@class VectorKind
---@field name string
---@field storage string
---@field compute string
---@field lanes integer
---@field ways? integer
---@field align? integer
---@field store_align? integer
---@field prologue? string
---@field epilogue? string
---@field nan_flag? StatusFlag
---@field denormal_flag? StatusFlag
---@field c_type string
---@field order_type? string
---@field narrow? string
---@field loader? string
---@field subtotals? string
---@field wide? string
---@field floats? string
---@field offsets? string
---@field scalable? string
---@field tail? "overlap"|"mask"
---@field registers? integer
---@field margin? number
---@field offset_reach? integer
---@field rules? Rule[]
---@field ops Spellings

---@class Snap
---@field when? string
---@field set table<string, string|integer>
---@field why string

---@class Argument
---@field name string
---@field when? string
---@field value? string|string[]
---@field word? string
---@field note? string

---@class Call
---@field name string
---@field form? string
---@field when? string
---@field note? string
---@field caveat? string
---@field arguments Argument[]

---@class StrictAlignment
---@field when string
---@field bytes? integer

---@class Prefetch
---@field call string
---@field stores? boolean
---@field ahead_bytes? integer

---@class Target
---@field version integer
---@field name string
---@field extends? string
---@field summary? string
---@field verified? string
---@field note? string
---@field prelude? string
---@field postlude? string
---@field strict_alignment? StrictAlignment
---@field attribute? string
---@field buffer_attribute? string
---@field loop_pragma? string
---@field prefetch? Prefetch
---@field cpu? Cpu
---@field limits? table<string, integer>
---@field machine? table<string, number|boolean>
---@field costs? table<string, number>
---@field wrappers? string[]
---@field model? boolean
---@field lacks_nans? boolean
---@field library_calls? table<string, table<string, number>>
---@field slice_preference? string
---@field iron_device? string
---@field rules? Rule[]
---@field snaps? Snap[]
---@field calls? Call[]
---@field vectors? VectorKind[]
---@field helpers? table<string, string>

---False while a built-in target is loaded only for its rules. One without rules may then save the
---time of spelling its vectors.
---@type boolean
needs_vectors = true

---@param description Target
---@return Target
function target(description) end

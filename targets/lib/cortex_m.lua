-- What the Cortex-M targets have in common: little memory, and one instruction at a time.

---@class CortexM
---@field name string
---@field summary string
---@field note string
---@field prelude? string
---@field registers integer That can hold vectors.
---@field offset_reach integer
---@field vectors VectorKind[]
---@field helpers table<string, string>

---@param core CortexM
---@return Target
return function(core)
  return target {
    version = 1,
    name = core.name,
    summary = core.summary,
    verified = "run under QEMU, without an operating system",
    note = core.note,
    cpu = { architecture = "cortex_m" },
    prelude = core.prelude,
    wrappers = { "cmsis-nn" },
    loop_pragma = "#pragma GCC unroll 1", -- The code budget counts each loop once.
    limits = { code_bytes = 1536, stack_bytes = 512, registers = core.registers },
    machine = {
      loads = 1,
      stores = 1,
      operations = 1,
      instructions = 1,
      instruction_bytes = 4,
      offset_reach = core.offset_reach,
    },
    vectors = core.vectors,
    helpers = core.helpers,
  }
end

---Returns the first variant of each name, as sizes that are cut to fit a pool may coincide.
---@param variants {name: string}[]
---@return table[]
return function(variants)
  local kept, is_taken = {}, {}
  for _, variant in ipairs(variants) do
    if not is_taken[variant.name] then kept[#kept + 1] = variant end
    is_taken[variant.name] = true
  end
  return kept
end

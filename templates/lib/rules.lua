-- Rules that several templates share.
---@type table<string, Rule>
return {
  any_order = {
    id = "order",
    need = "!ordered",
    why = "it takes the taps in an order of its own",
  },
  across_channels = {
    id = "layout",
    need = "(layout == nhwc || lanes == 1) && ways == 1",
    why = "lanes run across channels, which must be adjacent",
  },
  aligned_channels = {
    id = "alignment",
    need = "inner % align == 0 && in_pitch % align == 0 && out_pitch % store_align == 0",
    why = "every pixel must start at an aligned address",
  },
  along_rows = {
    id = "layout",
    need = "known(inner) && inner == 1 && lanes > 1",
    why = "lanes run along rows, whose elements must be adjacent",
  },
  whole_planes = {
    id = "whole-plane",
    need = "known(whole && dense) && whole && dense",
    why = "the windows must be consecutive runs of memory",
  },
  known_borders = {
    id = "borders",
    need = "known(kh * kw) && (known(h) || known(clipped_h) && !clipped_h)"
      .. " && (known(w) || known(clipped_w) && !clipped_w || rank == 1 && known(pl) && known(pr))",
    why = "which windows are clipped must be known in advance",
  },
  unrolled_channels = {
    id = "layout",
    need = "layout == nhwc && lanes > 1 && ways == 1 && unroll != window",
    why = "lanes run across channels, and it unrolls more than a window",
  },
  open_area = { id = "open-plane", need = "!known(taps)", why = "it is for planes of open sizes" },
  open_plane = {
    id = "open-plane",
    need = "!known(h * w) && !deep && !binned",
    why = "it is for planes of an open size, whose windows are all alike",
  },
  sliding_across = {
    id = "bins",
    need = "!binned_w",
    why = "the windows of a row must be alike, and evenly spaced",
  },
  several_windows = {
    id = "windows",
    need = "!known(oh * ow) || oh * ow > 1",
    why = "it pays only where there are windows to share work between",
  },
  modest_window = {
    id = "window",
    need = "known(kh * kw) && max(max(ew, sw), kh) <= 128",
    why = "the window must be small enough to unroll",
  },
  modest_row = {
    id = "window",
    need = "known(kw) && max(ew, sw) <= 128",
    why = "a row of the window must be small enough to unroll",
  },
}

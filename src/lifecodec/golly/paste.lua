-- Paste the pattern in the clipboard, in any supported format.

-- Track the mouse with a `width` x `height` selection, and return the clicked cell.
local function prompt_for_position(width, height)
    g.show("Click to paste, or press Escape.")
    while true do
        local event = g.getevent()
        local x, y = event:match("^click (%S+) (%S+) left")
        if x then return tonumber(x), tonumber(y) end
        if event ~= "" then g.doevent(event) end
        x, y = g.getxy():match("(%S+) (%S+)")
        -- A selection cannot cross the edge of a bounded grid.
        if x then pcall(g.select, {tonumber(x), tonumber(y), width, height}) end
        g.update()
        g.sleep(20)
    end
end

local function get_max_state(cells)
    local max_state = 1
    if #cells % 2 == 1 then -- Only a cell list of odd length has states.
        for i = 3, #cells, 3 do max_state = math.max(max_state, cells[i]) end
    end
    return max_state
end

-- `getclipstr` returns "" if xclip owns the selection, or the text is not in the system encoding.
local text = g.getclipstr()
write_file(input_path, text)
local rle = "\n" .. run_convert("the clipboard", text == "" and "--paste" or "-")
local header_pattern = "\nx = (%d+), y = (%d+), rule = ([^\n]*)"
local width, height, rule = rle:match(header_pattern)
local _, pattern_count = rle:gsub(header_pattern, "")
if pattern_count > 1 then
    exit_with_error("The clipboard must contain 1 pattern, got " .. pattern_count .. ".")
end
if width == "0" then g.exit("The pattern in the clipboard is empty.") end

local is_loaded, cells = pcall(g.load, output_path) -- The top left is always (0, 0).
if not is_loaded then exit_with_error("Golly cannot load a pattern in rule " .. rule .. ".") end
if not g.empty() and get_max_state(cells) >= g.numstates() then g.addlayer() end
if g.empty() then
    local x, y = rle:match("\n#CXRLE Pos=(%S+),(%S+)") -- Present only for a bounded grid.
    g.setrule(rule)
    g.putcells(cells, tonumber(x or 0), tonumber(y or 0))
    g.fit()
else
    local x, y = prompt_for_position(tonumber(width), tonumber(height))
    if not pcall(g.select, {x, y, tonumber(width), tonumber(height)}) then
        exit_with_error("The pattern would cross the edge of the grid.")
    end
    g.putcells(cells, x, y)
end
g.show("Pasted a pattern in rule " .. rule .. ".")

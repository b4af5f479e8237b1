-- Copy the selection to the clipboard as one line of SOF, nybble RLE or pack-text.

local supported_formats = {sof = true, nyb = true, ["pack-text"] = true}
local last_format_path = g.getdir("data") .. "lifecodec-format.txt"

local selection = g.getselrect()
if #selection == 0 then g.exit("There is no selection.") end
local cells = g.getcells(selection)
if #cells == 0 then g.exit("The selection has no live cells.") end

local response = g.getstring("Copy as sof, nyb or pack-text:",
    read_file(last_format_path):match("%S+") or "sof", "lifecodec")
local format, option = response:lower():match("^%s*(%S+)%s*(%S*)%s*$")
if not supported_formats[format] or (option ~= "" and option ~= "--flatten") then
    exit_with_error('Expected sof, nyb or pack-text, optionally followed by --flatten, got "'
        .. response .. '".')
end

-- Only extended RLE stores the position, which is significant in a bounded grid.
local previous_savexrle = g.setoption("savexrle", 1)
g.store(cells, input_path)
g.setoption("savexrle", previous_savexrle)

local text = run_convert("the selection", "- --to " .. format .. " " .. option):gsub("\n$", "")
g.setclipstr(text)
write_file(last_format_path, format)
g.show(string.format("Copied %d characters of %s.", #text, format))

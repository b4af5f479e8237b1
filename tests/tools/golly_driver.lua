-- Runs the scripts in Golly with stubbed dialogs and mouse events, and records each outcome.
-- test_golly.py appends the calls to `run_case`.

local g = golly()
local results_file = assert(io.open("results.txt", "w"))
local response, message

local golly_stub = setmetatable({
    getstring = function(_, default) return response or default end,
    getevent = function() return "click 10 20 left none" end,
    show = function(text) message = text end,
    warn = function(text) message = text end,
    exit = function(text) error(text or message, 0) end,
}, {__index = g})
function golly() return golly_stub end

local function run_case(name, script, rule, cells, clipboard, dialog_response)
    while g.numlayers() > 1 do g.dellayer() end
    g.new("")
    g.setrule(rule)
    g.putcells(cells)
    g.select(g.getrect())
    if type(clipboard) == "function" then clipboard() else g.setclipstr(clipboard) end
    response, message = dialog_response, ""
    local script_path = g.getdir("data") .. "Scripts/lifecodec-" .. script .. ".lua"
    local _, error_text = pcall(dofile, script_path)
    local cells = table.concat(g.getcells(g.getrect()), " ")
    local fields = {name, error_text or message, g.getclipstr(), g.getrule(), g.numlayers(), cells}
    results_file:write(table.concat(fields, "\0"), "\1")
    results_file:flush()
end

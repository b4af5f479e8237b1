-- The preamble of both scripts. `lifecodec install-golly` defines `python_path` above, because
-- Golly's PATH may differ from a terminal's.

local g = golly()
local is_windows = g.os() == "Windows"
local input_path = g.getdir("temp") .. "lifecodec-in"
local output_path = g.getdir("temp") .. "lifecodec-out"
local stderr_path = g.getdir("temp") .. "lifecodec-errors"

local function exit_with_error(message)
    g.warn(message, false)
    g.exit()
end

local function read_file(path)
    local file = io.open(path, "rb")
    if not file then return "" end
    local text = file:read("a")
    file:close()
    return text
end

local function write_file(path, text)
    local file = assert(io.open(path, "wb"))
    assert(file:write(text))
    assert(file:close())
end

local function quote_path(path)
    if is_windows then return '"' .. path .. '"' end
    return "'" .. path:gsub("'", [['\'']]) .. "'"
end

-- Convert `input_path` to `output_path` and return the output. Errors refer to `input_label`.
local function run_convert(input_label, arguments)
    -- Without -P, a Python script in Golly's working directory could shadow a module.
    local command = string.format("%s -P -m lifecodec convert --bare %s <%s >%s 2>%s",
        quote_path(python_path), arguments,
        quote_path(input_path), quote_path(output_path), quote_path(stderr_path))
    -- cmd.exe strips the outermost pair of quotes.
    if not os.execute(is_windows and '"' .. command .. '"' or command) then
        -- Golly displays a message as empty unless it is valid in the system encoding.
        local message = read_file(stderr_path):gsub("<stdin>", input_label)
            :gsub("[\128-\255]+", "?")
        if not message:find("^lifecodec: ") then
            message = "Cannot run lifecodec. If its path has changed, run\n"
                .. "lifecodec install-golly --force\n\n" .. message
        end
        exit_with_error(message:sub(1, 1000))
    end
    return read_file(output_path)
end

-- Settings for nvim-dap. Load this file from init.lua, after nvim-dap.
local dap = require("dap")

vim.filetype.add({ extension = { fa = "luna" } })

dap.adapters.parlens = {
  type = "executable",
  command = "parlens",
  args = { "dap" },
  -- A LuNA program is compiled first, and a cluster may be slow to start a job.
  options = { initialize_timeout_sec = 120 },
}

local function ask_for(what, completion)
  return function()
    local answer = vim.fn.input(what .. ": ", "", completion)
    return answer ~= "" and answer or dap.ABORT
  end
end

local function ask_for_ranks()
  return tonumber(vim.fn.input("Ranks: ", "2")) or dap.ABORT
end

local function offer(filetype, program)
  dap.configurations[filetype] = vim.list_extend(dap.configurations[filetype] or {}, {
    { type = "parlens", request = "launch", name = "Parlens: launch", program = program, ranks = ask_for_ranks },
    { type = "parlens", request = "attach", name = "Parlens: attach", run = ask_for("Run directory", "dir") },
  })
end

offer("luna", "${file}")
for _, filetype in ipairs({ "c", "cpp", "fortran" }) do
  offer(filetype, ask_for("Program", "file"))
end

-- Drive Neovim's own client: `nvim --clean --headless -l neovim.lua SET-UP`, in the program's folder.

vim.cmd("filetype plugin on")
dofile(arg[1])

local function wait(what, holds)
  assert(vim.wait(30000, holds, 10), ("never: %s\n%s"):format(what, vim.inspect(vim.diagnostic.get())))
end

local function shows(...)
  local expected = { ... }
  wait("the diagnostics " .. vim.inspect(expected), function()
    local rules = vim.tbl_map(function(each) return each.code end, vim.diagnostic.get())
    table.sort(rules)
    return vim.deep_equal(rules, expected)
  end)
end

local function holds(text)
  wait(text, function()
    return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"):find(text, 1, true) ~= nil
  end)
end

local function open(file)
  vim.cmd.edit(vim.fn.fnameescape(file))
  wait("attached to " .. file, function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), "x", false)
end

local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(each) return each.title:find(title, 1, true) end })
end

open("review.rein")
shows("function-unreachable", "return-missing")
assert(vim.lsp.get_clients()[1].offset_encoding == "utf-8")

-- Complete a reference, then make a mistake after a wide character, see it and mend it.
keys("14Gi  return @./sh <Esc>")
local asked = vim.lsp.util.make_position_params(0, "utf-8")
local offered = select(2, next(vim.lsp.buf_request_sync(0, "textDocument/completion", asked, 30000)))
vim.lsp.util.apply_text_edits({ offered.result.items[1].textEdit }, vim.api.nvim_get_current_buf(), "utf-8")
keys("A(link=`é ${lnk}`);<Esc>")
holds("return @./ship (link=")
shows("function-misplaced", "name-unknown")
local mistake = vim.diagnostic.get(0)[1]
assert(vim.api.nvim_get_current_line():sub(mistake.col + 1, mistake.end_col) == "lnk")
keys("0f`ca`link<Esc>")
shows("function-misplaced")

vim.lsp.buf.format({ timeout_ms = 30000 })
holds("if (!proved) {")
-- Twice, so that the second rename finds the test's key only in a buffer that is not saved.
for _, name in ipairs({ "interim", "mended" }) do
  keys("7G0fcw")
  vim.lsp.buf.rename(name)
  holds(("if (!%s) {"):format(name))
end

keys("14G0f@")
vim.lsp.buf.definition()
wait("in ship.rein", function() return vim.fn.expand("%:t") == "ship.rein" end)
wait("attached", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
act("review/ship")
shows()
vim.cmd("silent wall")

-- Neovim watches no files.
vim.fn.writefile({ '{"maxFunctionLines": 9}' }, "rein.json")
shows("function-too-long")
os.remove("rein.json")
shows()

-- A new program, in a folder that is not there yet.
open(vim.fs.dirname(vim.uv.cwd()) .. "/greet/main.rein")
assert(#vim.lsp.get_clients() == 1, "a second server would not know the unsaved texts")
keys("i/** Greet. */<CR>export default function main(){return @./wave(to=`you`)}<Esc>")
shows("function-missing")
keys("0f@")
act("Create wave.rein")
shows()
vim.lsp.buf.format({ timeout_ms = 30000 })
vim.cmd("silent wall")

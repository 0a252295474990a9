-- Edits the sample team's files as a person would, and prints what the editor showed.
-- luacheck: read globals vim

local seen = {}

local function wait(what, ready)
  assert(vim.wait(120000, ready, 20), "gave up waiting for " .. what)
end

local function client()
  return vim.lsp.get_clients({ bufnr = 0, name = "wf" })[1]
end

local function open(file)
  vim.cmd.edit(file)
  wait("the server", client)
end

local function go_to(text)
  assert(vim.fn.search("\\V" .. text, "cw") > 0, "no " .. text)
end

local function replace(old, new)
  go_to(old)
  vim.api.nvim_set_current_line((vim.api.nvim_get_current_line():gsub(vim.pesc(old), new)))
end

local function ask(method, more)
  local params = vim.lsp.util.make_position_params(0, client().offset_encoding)
  params = vim.tbl_extend("error", params, more or {})
  local answer = client():request_sync("textDocument/" .. method, params, 120000, 0)
  return assert(answer.result, vim.inspect(answer))
end

-- The text under the buffer's one diagnostic.
local function marked()
  wait("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
  local it = vim.diagnostic.get(0)[1]
  return vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
end

local function wait_until_clean()
  wait("no diagnostics", function() return #vim.diagnostic.get(0) == 0 end)
end

vim.cmd("filetype on")
open("base.kdl")
replace("😀 {{task}}", "😀 {{tsak}}")
seen.marked = marked()
go_to("tsak")
vim.lsp.buf.code_action({ apply = true })
wait_until_clean()
seen.fixed = vim.api.nvim_get_current_line()

go_to("ok message")
seen.fields = vim.tbl_map(function(item) return item.label end, ask("completion"))
go_to("task}}\" }")
seen.hover = ask("hover").contents.value
seen.symbols = #ask("documentSymbol")
go_to("judge {")
seen.references = #ask("references", { context = { includeDeclaration = true } })

replace("    gate { check", "gate   {check")
vim.lsp.buf.format({ timeout_ms = 120000 })
go_to("gate {")
seen.formatted = vim.api.nvim_get_current_line()

go_to("critic text")
vim.lsp.buf.definition()
wait("the jump", function() return vim.fn.expand("%:t") == "roles.kdl" end)
seen.definition = vim.api.nvim_get_current_line()

open("fork.yaml")
replace("goto: stopped", "goto: stoped")
seen.yaml = marked()
replace("goto: stoped", "goto: stopped")
wait_until_clean()

open("prompts/task.md")
replace("{{task}}", "{{taks}}")
seen.prompt = marked()
replace("{{taks}}", "{{task}}")
wait_until_clean()
go_to("task}}")
vim.lsp.buf.rename("job")
wait("the rename", function() return vim.api.nvim_get_current_line():find("job") ~= nil end)
vim.cmd("silent wall")

io.stdout:write(vim.json.encode(seen))

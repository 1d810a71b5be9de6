-- What a user does, by the keys that the manual's set-up binds. neovim_test.py makes the files.
local function wait_for(what, holds)
  assert(vim.wait(120000, function() return holds() and true or false end, 10), "waited in vain for " .. what)
end

local function press(keys) vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "mx", false) end

local function move_to(text) assert(vim.fn.search("\\C\\V" .. text, "cw") > 0, text) end

local function diagnostic(buffer, code)
  for _, found in ipairs(vim.diagnostic.get(buffer)) do
    if (found.code or found.user_data.lsp.code) == code then return found end
  end
end

local function floating_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
      vim.api.nvim_win_close(window, true)
      return table.concat(lines, "\n")
    end
  end
end

local function session()
  local worker = vim.api.nvim_get_current_buf()
  assert(vim.bo.filetype == "htcondor", "the file type is " .. vim.bo.filetype)
  wait_for("the typo's diagnostic", function() return diagnostic(worker, "knob-typo") end)
  local typo = diagnostic(worker, "knob-typo")
  assert(typo.lnum == 6 and typo.col == 0 and typo.end_col == #"PREEEMPT_VANILLA", vim.inspect(typo))

  move_to("RANK =")
  press("K")
  local hover
  wait_for("the hover", function() hover = floating_text() return hover end)
  assert(hover:find('RANK = (Experiment =?= "Älert😀") * 70 * 70', 1, true), hover)
  assert(hover:find("read by the startd", 1, true) and hover:find("worker.conf:9", 1, true), hover)

  -- The last letter, so that miscounting the characters before it would miss the name.
  move_to("t)\\$")
  press("gd")
  wait_for("the definition", function() return vim.fn.expand("%:t") == "common.conf" end)
  assert(vim.api.nvim_get_current_line() == "Urgent = 70", vim.api.nvim_get_current_line())

  vim.api.nvim_set_current_buf(worker)
  move_to("PREEEMPT")
  vim.ui.select = function(items, options, choose)
    local title = options.format_item(items[1])
    assert(title:find("Fix (safe): write PREEMPT_VANILLA", 1, true), title)
    choose(items[1], 1)
  end
  press("gra")
  wait_for("the diagnostic to go", function() return not diagnostic(worker, "knob-typo") end)
  assert(vim.bo.modified, "the diagnostic went before the file was saved")
  vim.cmd("silent write")

  vim.cmd("edit nginx.conf")
  assert(vim.bo.filetype ~= "htcondor", "another program's file was taken for ours")

  -- A block in another kind of file is checked too.
  vim.cmd("edit compose.yaml")
  local compose = vim.api.nvim_get_current_buf()
  vim.api.nvim_buf_set_lines(compose, 0, -1, false, {
    "services:", "  worker:", "    image: htcondor/execute", "    environment:", "      _CONDOR_PREEEMPT: 'False'" })
  wait_for("the block's diagnostic", function() return diagnostic(compose, "knob-typo") end)
  assert(vim.bo.filetype == "yaml")
end

local passed, why = xpcall(session, debug.traceback)
if not passed then io.stderr:write(why, "\n") end
vim.cmd(passed and "qall!" or "cquit")

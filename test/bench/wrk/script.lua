-- Sends, in a cycle, the requests of the file args[1], where each follows a
-- line with its length. args[2] marks where a request takes a new serial
-- number, and args[3] starts that number.
local heads, tails, prefix, sent = {}, {}, "", 0

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for length in file:lines() do
    local text = file:read(tonumber(length))
    local from, to = text:find(args[2], 1, true)
    heads[#heads + 1] = from and text:sub(1, from - 1) or text
    tails[#heads] = from and text:sub(to + 1)
  end
  file:close()
  prefix = args[3]
end

function request()
  sent = sent + 1
  local i = sent % #heads + 1
  if tails[i] then
    return heads[i] .. prefix .. sent .. tails[i]
  end
  return heads[i]
end

function done(summary)
  local e = summary.errors
  io.write(string.format("summary %d %d %d %d %d %d %d\n",
    summary.requests, summary.duration, e.status, e.connect, e.read, e.write, e.timeout))
end

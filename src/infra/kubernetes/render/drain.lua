local started

local function admin(handle, cluster, method, path)
  local request = { [":method"] = method, [":path"] = path, [":authority"] = "admin" }
  local headers, body = handle:httpCall(cluster, request, nil, 2000)
  return body or "", headers[":status"] == "200"
end

local function busy(handle)
  local stats, ok = admin(handle, "proxy", "GET", "/stats?usedonly&filter=stream_rq_active$")
  for scope, count in stats:gmatch("(%S+)%.%a+_rq_active: (%d+)") do
    if count ~= "0" and not OWN[scope] then return true end
  end
  return not ok
end

local function drained(handle)
  if admin(handle, "proxy", "GET", "/ready"):find("INITIALIZING") then return true end
  admin(handle, "proxy", "POST", "/healthcheck/fail")
  started = started or handle:timestamp()
  local seconds = (handle:timestamp() - started) / 1000
  return seconds >= DELAY + TIMEOUT or (seconds >= DELAY and not busy(handle))
end

function envoy_on_request(handle)
  if drained(handle) then admin(handle, "hook", "POST", "/quitquitquit") end
  handle:respond({ [":status"] = "200" }, "")
end

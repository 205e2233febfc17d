-- Replaces error responses. The filter's context holds each set's replacements, by the set's name.

local SET_HEADER = "x-gatewright-errors"
local CAUSE_HEADER = "x-gatewright-cause"
local NAMESPACE = "gatewright.errors"
local PAGE_TIMEOUT_MS = 5000
local MAX_PAGE_BYTES = 512 * 1024

-- How Envoy's details begin when a request got past all protection.
local ADMITTED = {
  "via_upstream", "upstream_", "no_healthy_upstream", "response_timeout", "cluster_not_found",
  "direct_response",
}
local OF_THE_OLD_BODY = {
  "content-type", "content-encoding", "content-language", "content-disposition", "content-range",
  "content-digest", "etag", "last-modified",
}

local function was_admitted(cause)
  for _, start in ipairs(ADMITTED) do
    if cause:sub(1, #start) == start then return true end
  end
  return false
end

local function choose(set, code, cause)
  if set.sparesRefusals and not was_admitted(cause) then return nil end
  local source = cause == "via_upstream" and "Backend" or "Proxy"
  for _, replacement in ipairs(set.replacements) do
    if replacement.codes[code] and (replacement.source or source) == source then
      return replacement
    end
  end
end

-- Gives the page and its headers, or nothing. The client's credentials and body are not sent.
local function fetch(handle, replacement, request, code)
  local page = replacement.page
  local asked = {
    [":method"] = "GET",
    [":path"] = page.path,
    [":authority"] = request.host,
    ["x-code"] = code,
    ["x-format"] = request.accept,
    ["x-original-uri"] = request.uri,
    ["x-request-id"] = request.id,
  }
  for name, value in pairs(page.headers) do asked[name] = value end
  local ok, headers, body = pcall(handle.httpCall, handle, page.cluster, asked, nil, PAGE_TIMEOUT_MS)
  if not ok or body and #body > MAX_PAGE_BYTES then return nil end
  local status = headers[":status"]
  if replacement.setsStatus then
    -- Envoy itself answers for a page that is down, and some statuses may have no body.
    local is_own = not headers["x-envoy-upstream-service-time"]
    if is_own or status == "204" or status == "205" or status == "304" then return nil end
    return body or "", headers
  end
  if body and (status == "200" or status == code) then return body, headers end
end

-- The router rewrites the request's headers, so what is needed later is noted now.
function envoy_on_request(handle)
  local headers = handle:headers()
  handle:streamInfo():dynamicMetadata():set(NAMESPACE, "request", {
    set = headers:get(SET_HEADER),
    method = headers:get(":method"),
    host = headers:get(":authority"),
    uri = headers:get(":path"),
    accept = headers:get("accept"),
    id = headers:get("x-request-id"),
  })
end

function envoy_on_response(handle)
  local code, cause = handle:headers():get(":status"), handle:headers():get(CAUSE_HEADER) or ""
  handle:headers():remove(CAUSE_HEADER)
  if tonumber(code) < 400 then return end
  local request = handle:streamInfo():dynamicMetadata():get(NAMESPACE).request
  local set = handle:filterContext():get(request.set)
  local replacement = set and choose(set, code, cause)
  if not replacement then return end

  -- Waits for the old body, which Envoy would otherwise pass on while the page is fetched.
  handle:body()
  local body, content_type = replacement.body or "", replacement.contentType
  local location = replacement.location
  if replacement.page then
    local page
    body, page = fetch(handle, replacement, request, code)
    if not body then return end
    content_type = page["content-type"]
    if replacement.setsStatus then code, location = page[":status"], page["location"] end
  end
  if request.method ~= "HEAD" then handle:body(true):setBytes(body) end

  local headers = handle:headers()
  for _, name in ipairs(OF_THE_OLD_BODY) do headers:remove(name) end
  headers:replace(":status", replacement.status or code)
  headers:replace("content-length", #body)
  if content_type then headers:replace("content-type", content_type) end
  if type(location) == "string" then headers:replace("location", location) end
end

/** The service worker, which serves the page offline after the first visit. */

import { getCacheName } from "./cache";

declare const self: ServiceWorkerGlobalScope;
declare const ASSET_PATHS: string[];

const pageUrl = self.registration.scope;
const assetUrls = ASSET_PATHS.map((path) => pageUrl + path);
// Only the page's URL lacks the content hash, so its cache key is derived from an asset's.
const pageCacheKey = `${assetUrls[0]}.page`;
const openCache = () => caches.open(getCacheName(pageUrl));

self.addEventListener("install", (event) => event.waitUntil(populateCache()));
// A new version activates after the previous version's tabs close, as they may need its files.
self.addEventListener("activate", (event) => event.waitUntil(activateVersion()));

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const url = origin + pathname.replace(/\/index\.html$/, "/");
  if (url === pageUrl) event.respondWith(fetchCacheFirst(pageCacheKey, event.request));
  else if (assetUrls.includes(url)) event.respondWith(fetchCacheFirst(url, event.request));
});

async function populateCache() {
  const cache = await openCache();
  for (const url of assetUrls) {
    if (!(await cache.match(url))) await cache.add(url);
  }
  const response = await fetch(pageUrl, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${response.url}: ${response.status}`);
  await cache.put(pageCacheKey, response);
}

async function activateVersion() {
  const cache = await openCache();
  for (const request of await cache.keys()) {
    if (request.url !== pageCacheKey && !assetUrls.includes(request.url))
      await cache.delete(request);
  }
  await self.clients.claim();
}

async function fetchCacheFirst(cacheKey: string, request: Request) {
  return (await (await openCache()).match(cacheKey)) ?? fetch(request);
}

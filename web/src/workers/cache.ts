/** Several deployments may share an origin, so each has a separate cache. */
export function getCacheName(pageUrl: string): string {
  return `lifecodec ${pageUrl}`;
}

// Loads the console's scripts from below the page's own address. That address holds any base path
// and any prefix of an ingress, and may lack its final slash.

const folder = location.pathname.endsWith("/") ? location.pathname : `${location.pathname}/`;
await import(`${location.origin}${folder}console/main.js`);

export {};

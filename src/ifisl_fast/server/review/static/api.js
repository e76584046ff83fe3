// The server's routes.

/** The server said no. Any other error means that it did not answer. */
export class Refusal extends Error {
  constructor(status, reason) {
    super(reason);
    this.isConflict = status === 409;
    this.isFault = status >= 500;
  }
}

async function request(path, options) {
  const response = await fetch(path, options);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, typeof detail === "string" ? detail : response.statusText);
}

export async function changesSince(revision) {
  return (await request(`photos?since=${revision}`)).json();
}

export async function send(method, id, route, body) {
  const options = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return (await request(`photos/${id}/${route}`, options)).json();
}

export async function picture(id, route) {
  return createImageBitmap(await (await request(`photos/${id}/${route}`)).blob());
}

/** The photo's state, size and hints, and its screen-size cut-out. */
export async function preview(id) {
  const buffer = await (await request(`photos/${id}/preview`)).arrayBuffer();
  const bytes = new Uint8ClampedArray(buffer);
  const end = bytes.indexOf("\n".charCodeAt(0));
  const { width, ...facts } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { facts, cutout: await createImageBitmap(new ImageData(bytes.subarray(end + 1), width)) };
}

export async function prepare(id) {
  await (await request(`photos/${id}/photo`)).blob();
}

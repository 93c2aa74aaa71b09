// On the page, a canvas is encoded only in idle time, which a busy or hidden tab may not get for seconds.
onmessage = async ({ data: bitmap, ports: [reply] }) => {
  try {
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    canvas.getContext("2d", { willReadFrequently: true }).drawImage(bitmap, 0, 0);
    reply.postMessage(await canvas.convertToBlob());
  } catch {
    reply.postMessage(null);
  } finally {
    bitmap.close();
  }
};

const TYPES = ["audio/webm;codecs=opus", "audio/ogg;codecs=opus", "audio/mp4"];
const BITS_PER_SECOND = 48_000;
const CHUNK_MS = 1000;

/** Encodes a stream and hands it to the outbox a second at a time. */
export class Sound {
  #recorder;

  /** @param {MediaStream} stream @param {import("./outbox.js").Outbox} outbox */
  constructor(stream, outbox) {
    const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
    this.#recorder = new MediaRecorder(stream, { mimeType, audioBitsPerSecond: BITS_PER_SECOND });
    let offset = 0;
    this.#recorder.ondataavailable = ({ data }) => {
      if (data.size) outbox.add({ path: "audio", fields: { offset }, file: data });
      offset += data.size;
    };
    this.#recorder.start(CHUNK_MS);
  }

  pause() {
    this.#recorder.pause();
    this.#recorder.requestData();
  }

  resume() {
    this.#recorder.resume();
  }

  /** Resolves once the last chunk is in the outbox. */
  async stop() {
    if (this.#recorder.state === "inactive") return;
    this.#recorder.stop();
    await new Promise((resolve) => (this.#recorder.onstop = resolve));
  }
}

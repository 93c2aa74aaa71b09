// The microphone feeds a stream that never ends, so it can be switched or unplugged in mid-recording.

const AUDIBLE = 0.004; // a quiet room is louder than this, so a silent speaker is not nagged
const QUIETEST_DB = -55;
const DEAF_AFTER_MS = 6000;
const CHOICE = "optionos-microphone";

const TROUBLES = {
  NotAllowedError: "The microphone is blocked. Allow it with the icon beside the address, and for this browser in your system’s privacy settings.",
  NotFoundError: "No microphone was found. Plug one in.",
  NotReadableError: "The microphone could not be opened. Close any app that is holding it, or choose another.",
};

export class Microphone {
  /** @type {MediaDeviceInfo[]} */
  devices = [];
  /** @type {MediaStreamTrack | null} */
  track = null;
  /** Why there is no track. */
  trouble = "";
  /** From 0 to 1. */
  level = 0;
  #heardAt = 0;
  #attempt = 0;
  #wanted = false;
  /** @type {{context: AudioContext, analyser: AnalyserNode, output: MediaStreamAudioDestinationNode} | undefined} */
  #graph;
  /** @type {MediaStreamAudioSourceNode | undefined} */
  #source;
  #samples = new Float32Array(8192);
  #replaced;

  /** @param {(label: string) => void} replaced called when another microphone takes over from an unplugged one */
  constructor(replaced) {
    this.#replaced = replaced;
    navigator.mediaDevices?.addEventListener("devicechange", () => {
      if (this.#wanted) this.track ? this.#list() : this.open();
    });
  }

  get stream() {
    return this.#graph.output.stream;
  }

  get deaf() {
    return Boolean(this.track) && performance.now() - this.#heardAt > DEAF_AFTER_MS;
  }

  /** @param {string} [chosen] a device's id, remembered for next time */
  async open(chosen) {
    const attempt = ++this.#attempt;
    this.#wanted = true;
    this.trouble = "";
    if (!navigator.mediaDevices) {
      this.trouble = "Browsers offer the microphone only on HTTPS or localhost.";
      return;
    }
    if (chosen) localStorage.setItem(CHOICE, chosen);
    try {
      const stream = await this.#ask(localStorage.getItem(CHOICE));
      if (attempt === this.#attempt) this.#connect(stream);
      else stream.getTracks().forEach((track) => track.stop());
    } catch (error) {
      if (attempt === this.#attempt) this.trouble = TROUBLES[error.name] ?? TROUBLES.NotReadableError;
    }
    await this.#list();
  }

  /** A page may start its audio only after a click or a key. */
  wake() {
    return this.#graph.context.resume();
  }

  measure() {
    if (!this.#graph) return;
    this.#graph.analyser.getFloatTimeDomainData(this.#samples);
    const peak = this.#samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    this.level = Math.max(0, 1 - (20 * Math.log10(peak)) / QUIETEST_DB);
    if (peak > AUDIBLE) this.#heardAt = performance.now();
  }

  close() {
    this.#attempt++;
    this.#wanted = false;
    this.trouble = "";
    this.#disconnect();
  }

  /** @param {string | null} device */
  async #ask(device) {
    // Nothing plays, so there is no echo to cancel, and noise suppression eats quiet syllables.
    const audio = { echoCancellation: false, noiseSuppression: false, ...(device && { deviceId: { exact: device } }) };
    try {
      return await navigator.mediaDevices.getUserMedia({ audio });
    } catch (error) {
      if (!device || error.name === "NotAllowedError") throw error;
      return this.#ask(null);
    }
  }

  async #list() {
    const devices = await navigator.mediaDevices.enumerateDevices();
    this.devices = devices.filter(({ kind, deviceId }) => kind === "audioinput" && deviceId);
  }

  /** @param {MediaStream} stream */
  #connect(stream) {
    const { context, analyser } = (this.#graph ??= this.#build());
    this.#disconnect();
    this.#source = context.createMediaStreamSource(stream);
    this.#source.connect(analyser);
    this.#heardAt = performance.now();
    [this.track] = stream.getAudioTracks();
    this.track.onended = async () => {
      this.#disconnect();
      await this.open();
      if (this.track) this.#replaced(this.track.label);
    };
  }

  #disconnect() {
    this.#source?.disconnect();
    this.track?.stop();
    this.track = null;
  }

  #build() {
    const context = new AudioContext();
    const analyser = new AnalyserNode(context, { fftSize: this.#samples.length });
    const output = new MediaStreamAudioDestinationNode(context, { channelCount: 1 });
    // With no microphone the stream must still carry silence, or later words would slip against their marks.
    const silence = new ConstantSourceNode(context, { offset: 0 });
    silence.connect(analyser).connect(output);
    silence.start();
    return { context, analyser, output };
  }
}

// An instance's sound travels as raw PCM, in samples of 16 bits, little-endian. The live view's page uses this file too,
// so it imports nothing.

export const SAMPLE_RATE = 48_000;
export const CHANNELS = 2;
/** A frame is one sample of each channel. */
export const FRAME_BYTES = 2 * CHANNELS;
export const FRAMES_PER_MS = SAMPLE_RATE / 1000;

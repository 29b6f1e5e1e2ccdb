import { createHash } from "node:crypto";

/** Choices that depend on `seed` alone. */
export class Random {
  #drawn = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit) {
    const digest = createHash("sha256")
      .update(`${this.seed}/${this.#drawn++}`)
      .digest();
    return digest.readUInt32LE() % limit;
  }

  oneIn(chances) {
    return this.below(chances) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  bytes(length) {
    const hash = createHash("shake256", { outputLength: length });
    return hash.update(`${this.seed}/${this.#drawn++}`).digest();
  }
}

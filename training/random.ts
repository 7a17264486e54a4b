export type Colour = [red: number, green: number, blue: number];

/** Seeded choices, so that the same data comes out of every run. */
export class Random {
  constructor(private state: number) {}

  /** From 0 to below 1, by Mulberry32. */
  next(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (share: number): boolean => this.next() < share;
  between = (least: number, most: number): number => least + this.next() * (most - least);
  whole = (least: number, most: number): number => Math.floor(this.between(least, most + 1));
  pick = <Item>(items: Item[]): Item => items[this.whole(0, items.length - 1)];

  some<Item>(items: Item[], count: number): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.next() })).sort((a, b) => a.rank - b.rank);
    return ranked.slice(0, count).map(({ item }) => item);
  }

  /** Each channel lies between the two shades, and differs from the others by `tint` at most. */
  colour(least: number, most: number, tint = 255): Colour {
    const base = this.between(least, most);
    return [0, 1, 2].map(() =>
      this.between(Math.max(least, base - tint / 2), Math.min(most, base + tint / 2)),
    ) as Colour;
  }
}

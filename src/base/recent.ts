/** A map that forgets the entry used longest ago once it is full. */
export class Recent<Value> {
  private readonly entries = new Map<string, Value>();

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const value = this.entries.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: string, value: Value): Value {
    this.entries.delete(key);
    this.entries.set(key, value);
    const [oldest = key] = this.entries.keys();
    if (this.entries.size > this.capacity) this.entries.delete(oldest);
    return value;
  }
}

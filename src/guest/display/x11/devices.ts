import { type Connection, replyTo } from "./connection.ts";

export const CORE_KEYBOARD = 0x100;
const NEW_KEYBOARD_NOTIFY = 0;
const SLAVE_KEYBOARD = 4;

/** XTEST's own keyboard, and the one that the server has besides: under Xephyr, the person's. */
export interface KeyboardDevices {
  xtest?: number;
  other?: number;
}

export async function keyboardDevices(x: Connection): Promise<KeyboardDevices> {
  const devices = await replyTo<{ deviceId: number; use: number; name: string }[]>((done) =>
    x.extensions.xinput.XIQueryDevice(0, done),
  );
  const keyboards = devices.filter(({ use }) => use === SLAVE_KEYBOARD);
  const id = (xtest: boolean) => keyboards.find(({ name }) => name.includes("XTEST") === xtest)?.deviceId;
  return { xtest: id(true), other: id(false) };
}

/** Hears when a key comes from another device than the last one, and brings that device's keymap. */
export function onKeyboardSwitch(x: Connection, listener: () => void): void {
  const mask = 1 << NEW_KEYBOARD_NOTIFY;
  x.extensions.xkb.SelectEvents(CORE_KEYBOARD, mask, 0, mask, 0, 0);
  x.onEvent(({ xkbType }) => xkbType === NEW_KEYBOARD_NOTIFY && listener());
}

/** Releases a key on one device, which the library's FakeInput cannot name. */
export function releaseKey({ client, extensions }: Connection, device: number, keycode: number): void {
  const request = Buffer.alloc(36);
  // DeviceKeyRelease is the input extension's third event.
  request.set([extensions.xtest.majorOpcode, 2, 9, 0, extensions.xinput.firstEvent + 2, keycode]);
  request[35] = device;
  client.seq_num++;
  client.pack_stream.put(request);
  client.pack_stream.submit();
}

import { WiredObject } from "../wired-object.ts";

export class AttesterObject extends WiredObject {}

import { timestampMs } from "@bufbuild/protobuf/wkt";
import { QuotaUnit, QuotaWindow, type Bucket, type Standing } from "../api";
import { dotted, moment, rough, word } from "./format";

/** The limit that is nearest to running out. A minute's counts only where there is no longer one. */
export function headline(standings: Standing[], now: Date): string {
  const all = standings.flatMap((owner) => limits(owner).map((bucket) => ({ owner, bucket })));
  const long = all.filter(({ bucket }) => bucket.window !== QuotaWindow.MINUTE);
  const [tightest] = (long.length > 0 ? long : all).sort(
    (a, b) => shareLeft(a.bucket) - shareLeft(b.bucket),
  );
  const blocked = standings.find(({ block }) => block && !block.until);
  if (blocked?.block) return `${blocked.provider}: ${blocked.block.cause}`;
  if (!tightest) return standings.length > 0 ? "no limits" : "no provider";
  const { owner, bucket } = tightest;
  const left = `${owner.provider} ${Math.floor(shareLeft(bucket) * 100)}% left`;
  return dotted(left, reset(bucket, now));
}

/** Each model or account that has something to report, with a line for each limit. */
export function breakdown(standings: Standing[], now: Date): { name: string; lines: string[] }[] {
  const described = standings.map((standing) => {
    const { provider, model, block } = standing;
    const lines = limits(standing).map((bucket) => {
      const unit = `${word(QuotaUnit, bucket.unit)} a ${word(QuotaWindow, bucket.window)}`;
      return dotted(`${rough(bucket.used)} of ${rough(bucket.usable)} ${unit}`, reset(bucket, now));
    });
    if (block) {
      lines.unshift(block.until ? `${block.cause} until ${moment(block.until, now)}` : block.cause);
    }
    return { name: model ? `${provider}/${model}` : provider, lines };
  });
  return described.filter(({ lines }) => lines.length > 0);
}

/** When the figures next change though nothing is spent, in milliseconds since the epoch. */
export function nextChange(standings: Standing[]): number | undefined {
  const times = standings
    .flatMap(({ buckets, block }) => [block?.until, ...buckets.map(({ fullAt }) => fullAt)])
    .flatMap((at) => (at ? [timestampMs(at)] : []));
  return times.length > 0 ? Math.min(...times) : undefined;
}

function limits({ buckets }: Standing): Bucket[] {
  return buckets.filter(({ unit }) => unit !== QuotaUnit.IN_FLIGHT);
}

function shareLeft({ used, usable }: Bucket): number {
  return used >= usable ? 0 : Number(usable - used) / Number(usable);
}

function reset({ fullAt }: Bucket, now: Date): string | undefined {
  return fullAt && `resets ${moment(fullAt, now)}`;
}

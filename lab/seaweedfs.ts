import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  ListBucketsCommand,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { Daemon, freePort, temporaryFolder } from './daemon.ts';
import { randomName } from './keys.ts';
import { LOOPBACK_ONLY } from './peers/programs.ts';
import { serviceProgram } from './tools.ts';

export interface SeaweedFs {
  /** The host and port of its S3 API, which speaks plain HTTP. */
  endpoint: string;
  /** As the keys of a Bucket's Secret. */
  keys: { accesskey: string; secretkey: string };
  createBucket(name: string): Promise<void>;
  /** `null` deletes an object. */
  put(bucket: string, objects: Readonly<Record<string, string | null>>): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the real SeaweedFS. By default it would listen on the machine's own address, and advertise that. */
export async function startSeaweedFs(): Promise<SeaweedFs> {
  const folder = temporaryFolder('weed');
  const keys = { accesskey: randomName(8), secretkey: randomName(16) };
  const credentials = [{ accessKey: keys.accesskey, secretKey: keys.secretkey }];
  const config = join(folder.path, 's3.json');
  await writeFile(config, JSON.stringify({ identities: [{ name: 'lab', credentials, actions: ['Admin'] }] }));
  const port = await freePort();
  const ports = [`-s3.port=${port}`, `-s3.port.grpc=${await freePort()}`];
  for (const part of ['master', 'volume', 'filer'])
    ports.push(`-${part}.port=${await freePort()}`, `-${part}.port.grpc=${await freePort()}`);
  const client = new S3Client({
    endpoint: `http://127.0.0.1:${port}`,
    region: 'us-east-1',
    defaultsMode: 'standard',
    forcePathStyle: true,
    requestChecksumCalculation: 'WHEN_REQUIRED',
    credentials: { accessKeyId: keys.accesskey, secretAccessKey: keys.secretkey },
  });
  const daemon = new Daemon({
    program: serviceProgram('weed'),
    args: [
      ...[
        'server',
        `-dir=${folder.path}`,
        '-ip=127.0.0.1',
        '-ip.bind=127.0.0.1',
        '-master.telemetry=false',
        ...ports,
      ],
      ...[
        '-master.volumeSizeLimitMB=16',
        '-master.electionTimeout=1s',
        '-volume.max=100',
        '-volume.minFreeSpace=0',
      ],
      ...['-s3', `-s3.config=${config}`, '-s3.ip.bind=127.0.0.1', '-s3.port.iceberg=0'],
      ...['filer', 's3'].map((part) => `-${part}.localSocket=${join(folder.path, `${part}.sock`)}`),
    ],
    cwd: folder.path,
    env: { ...LOOPBACK_ONLY, HOME: folder.path, TMPDIR: folder.path },
    logFile: join(folder.path, 'weed.log'),
    isReady: async () => !!(await client.send(new ListBucketsCommand())),
  });
  await daemon.start();
  return {
    endpoint: `127.0.0.1:${port}`,
    keys,
    createBucket: async (Bucket) => void (await client.send(new CreateBucketCommand({ Bucket }))),
    async put(Bucket, objects) {
      for (const [Key, Body] of Object.entries(objects))
        await (Body === null
          ? client.send(new DeleteObjectCommand({ Bucket, Key }))
          : client.send(new PutObjectCommand({ Bucket, Key, Body: Buffer.from(Body) })));
    },
    async stop() {
      client.destroy();
      await daemon.stop();
      await folder.remove();
    },
  };
}

// The parts of proto/whorl/v1 and console.proto that the page uses, in Protobuf's JSON form: bytes
// are base 64, and 64-bit numbers are strings.

type Child = Node | string | false | undefined;
type Attributes = Record<string, string>;

interface Minutia {
  x: number;
  y: number;
  angle_degrees: number;
}

interface Finger {
  position: string;
  minutia_count: number;
  stripe_count: number;
  quality?: number;
  dpi: number;
}

interface Sample {
  position: string;
  sweep?: object;
}

interface Jpeg {
  width: number;
  height: number;
  jpeg: string;
}

interface Picture {
  finger: Finger;
  minutiae: Minutia[];
  image?: Jpeg;
  stripes?: Jpeg;
}

interface Subject {
  subject_id: string;
  gallery: string;
  revision: string;
  fingers: Finger[];
  attributes: Attributes;
  different_from: string[];
  create_time: string;
  update_time: string;
}

interface Gallery {
  name: string;
  settings: { require_duplicate_check: boolean; false_alarm_rate: number };
  subject_count: string;
  print_count: string;
  sweep_count: string;
  roles: string[];
}

interface AlignmentStep {
  probe_stripe: number;
  reference_stripe: number;
  shift: number;
  angle_degrees: number;
}

interface ComparedFinger {
  finger_index: number;
  finger: Finger;
  minutiae: Minutia[];
}

interface FingerComparison {
  probe: ComparedFinger;
  reference: ComparedFinger;
  score: number;
  share: number;
  pairs: { probe: number; reference: number }[];
  alignment?: { rotation_degrees: number; shift_x: number; shift_y: number };
  path: AlignmentStep[];
}

interface Explanation {
  comparisons: FingerComparison[];
}

interface Candidate {
  subject_id: string;
  gallery: string;
  score: number;
  is_match: boolean;
  attributes: Attributes;
  explanation?: Explanation;
}

interface Verdict {
  score: number;
  is_match: boolean;
  score_withheld: boolean;
}

interface Refusal {
  duplicates: { subject_id: string; score: number }[];
  mismatched_positions: string[];
}

interface Replies {
  GetConnection: { address: string; gallery: string };
  ReadFile: { sample: Sample; format: string; pictures: Picture[]; notices: string[] };
  ViewSubject: { subject: Subject; pictures: Picture[] };
  GetStats: {
    subject_count: string;
    print_count: string;
    sweep_count: string;
    stale_subject_count: string;
    index_memory_bytes: string;
    index: string;
    sweep_matcher: string;
    version: string;
  };
  ListGalleries: { galleries: Gallery[] };
  ListSubjects: { subjects: Subject[]; next_page_token: string };
  DeleteSubject: object;
  Enroll: { subject: Subject; notices: string[]; overridden?: Refusal };
  Identify: {
    candidates: Candidate[];
    matches_only: boolean;
    fingers: Finger[];
    notices: string[];
  };
  Verify: Verdict & { fingers: Finger[]; notices: string[]; explanation?: Explanation };
  SweepVerify: Verdict & { path: AlignmentStep[]; finger_index: number };
}

// One of the page's tabs.
interface View {
  title: string;
  summary: string;
  // What the operator needs in the chosen gallery, if anything.
  role?: string;
  content: HTMLElement;
  onShow?: () => void;
}

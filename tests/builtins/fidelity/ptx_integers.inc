// PTX on integers and bits.
#define PREDICATE(name, A, B) \
  BLOCK(name, I32, A, B, NONE, ".reg .pred p; " name " p, %1, %2; selp.u32 %0, 1, 0, p;")
#define INTEGER(t, T)                                                                          \
  PTX2("add." t, T, T, T) PTX2("sub." t, T, T, T) PTX2("mul.lo." t, T, T, T)                   \
  PTX2("mul.hi." t, T, T, T) PTX3("mad.lo." t, T, T, T, T) PTX3("mad.hi." t, T, T, T, T)       \
  PTX2("div." t, T, T, T) PTX2("rem." t, T, T, T) PTX2("min." t, T, T, T) PTX2("max." t, T, T, T) \
  PTX3("sad." t, T, T, T, T) PTX2("shr." t, T, T, COUNT) PREDICATE("setp.lt." t, T, T)
#define WORD(bits, T)                                                                           \
  INTEGER("u" bits, T) INTEGER("s" bits, T) PTX1("neg.s" bits, T, T) PTX1("abs.s" bits, T, T)   \
  PTX2("and.b" bits, T, T, T) PTX2("or.b" bits, T, T, T) PTX2("xor.b" bits, T, T, T)            \
  PTX1("not.b" bits, T, T) PTX1("cnot.b" bits, T, T) PTX2("shl.b" bits, T, T, COUNT)            \
  PTX2("shr.b" bits, T, T, COUNT) PREDICATE("setp.ne.b" bits, T, T) PREDICATE("setp.hs.u" bits, T, T)
#define FIELDS(bits, T)                                                                         \
  PTX1("popc.b" bits, I32, T) PTX1("clz.b" bits, I32, T) PTX1("brev.b" bits, T, T)              \
  PTX1("bfind.u" bits, I32, T) PTX1("bfind.s" bits, I32, T) PTX1("bfind.shiftamt.u" bits, I32, T) \
  PTX1("bfind.shiftamt.s" bits, I32, T) PTX3("bfe.u" bits, T, T, COUNT, COUNT)                  \
  PTX3("bfe.s" bits, T, T, COUNT, COUNT) PTX4("bfi.b" bits, T, T, T, COUNT, COUNT)
#define SIGN(s)                                                                                 \
  PTX2("mul.wide." s "16", I32, I16, I16) PTX2("mul.wide." s "32", I64, I32, I32)               \
  PTX3("mad.wide." s "16", I32, I16, I16, I32) PTX3("mad.wide." s "32", I64, I32, I32, I64)     \
  PTX2("mul24.lo." s "32", I32, I32, I32) PTX2("mul24.hi." s "32", I32, I32, I32)               \
  WORDS3("mad24.lo." s "32") WORDS3("mad24.hi." s "32") WORDS3("dp4a." s "32.u32")              \
  WORDS3("dp4a." s "32.s32") WORDS3("dp2a.lo." s "32.u32") WORDS3("dp2a.hi." s "32.s32")        \
  PTX2("szext.clamp." s "32", I32, I32, COUNT) PTX2("szext.wrap." s "32", I32, I32, COUNT)      \
  PTX2("add." s "16x2", I32, I32, I32) PTX2("max." s "16x2", I32, I32, I32)
#define WORDS3(name) PTX3(name, I32, I32, I32, I32)
WORD("16", I16) WORD("32", I32) WORD("64", I64) FIELDS("32", I32) FIELDS("64", I64) SIGN("u") SIGN("s")

PTX2("add.sat.s32", I32, I32, I32) PTX2("sub.sat.s32", I32, I32, I32) PTX2("min.relu.s32", I32, I32, I32)
WORDS3("mad.hi.sat.s32") WORDS3("mad24.hi.sat.s32") WORDS3("slct.u32.s32")
PTX3("shf.l.clamp.b32", I32, I32, I32, COUNT) PTX3("shf.l.wrap.b32", I32, I32, I32, COUNT)
PTX3("shf.r.clamp.b32", I32, I32, I32, COUNT) PTX3("shf.r.wrap.b32", I32, I32, I32, COUNT)
PTX2("bmsk.clamp.b32", I32, COUNT, COUNT) PTX2("bmsk.wrap.b32", I32, COUNT, COUNT)
WORDS3("prmt.b32") WORDS3("prmt.b32.f4e") WORDS3("prmt.b32.b4e") WORDS3("prmt.b32.rc8")
WORDS3("prmt.b32.ecl") WORDS3("prmt.b32.ecr") WORDS3("prmt.b32.rc16")
WORDS3("vadd4.s32.u32.s32.sat") WORDS3("vsub2.u32.s32.s32.sat") WORDS3("vavrg4.s32.s32.u32")
WORDS3("vabsdiff2.u32.u32.s32.add") WORDS3("vmin4.s32.s32.s32.add") WORDS3("vmax2.u32.u32.u32")
WORDS3("vset4.s32.u32.lt") WORDS3("vset2.u32.u32.ge.add")
PTX2("set.le.u32.s32", I32, I32, I32) PTX2("set.eq.f32.u64", F32, I64, I64)
BLOCK("lop3", I32, I32, I32, I32, "lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | (~0xaa & 0x1e);")
BLOCK("fns", I32, I32, BIT, BIT, ".reg .s32 n; sub.s32 n, %3, 16; fns.b32 %0, %1, %2, n;")
BLOCK("carry", I64, I32, I32, I32,
      ".reg .b32 l, h; add.cc.u32 l, %1, %2; addc.cc.u32 h, %2, %3; addc.u32 l, l, 0; mov.b64 %0, {l, h};")
BLOCK("borrow", I64, I64, I64, I64,
      ".reg .b64 t<2>; sub.cc.u64 t0, %1, %2; subc.cc.u64 t1, %2, %3; subc.u64 %0, t0, t1;")
BLOCK("product carry", I64, I32, I32, I32,
      ".reg .b32 l, h; mad.lo.cc.u32 l, %1, %2, %3; madc.hi.u32 h, %1, %2, 0; mov.b64 %0, {l, h};")
BLOCK("unpack", I64, I64, NONE, NONE, ".reg .b16 q<4>; mov.b64 {q0, q1, q2, q3}, %1; mov.b64 %0, {q2, q0, q3, q1};")
BLOCK("predicates", I32, I32, I32, I32,
      ".reg .pred p, q, r; .reg .b32 t; setp.gt.s32 r, %3, 0; setp.lt.xor.u32 p|q, %1, %2, !r; mov.b32 t, 0;"
      "@p add.u32 t, t, 1; @!q add.u32 t, t, 2; and.pred p, p, r; not.pred q, q; or.pred p, p, q;"
      "@p add.u32 t, t, 4; mov.b32 %0, t;")
BLOCK("loop", I32, I32, COUNT, NONE,
      ".reg .pred p; .reg .b32 n, s; mov.b32 n, %2; mov.b32 s, %1; AGAIN: setp.eq.u32 p, n, 0; @p bra DONE;"
      "mad.lo.u32 s, s, 33, n; sub.u32 n, n, 1; bra AGAIN; DONE: mov.b32 %0, s;")

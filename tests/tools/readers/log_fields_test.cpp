// Each field of each writer's log is honoured, or its line is skipped by that field's name.
#include <boost/algorithm/string/replace.hpp>

#include "runtime/api/call_log.hpp"
#include "support/text.hpp"
#include "tests/tools/readers/workloads.hpp"

namespace tilesmith {
namespace {

// A text in a line, what replaces it, and the result: the keys that change, or the cause of a skip.
struct FieldCase {
  std::string from;
  std::string to;
  std::string expected;
};

class LogFields : public Workloads {
 protected:
  static Problem problem_with(const std::string& keys) {
    Settings settings;
    for (const std::string& word : split(trimmed(keys), " "))
      settings.emplace_back(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    return from_settings<Problem>(settings);
  }
  static std::string once(const std::string& keys) {
    return "1 x " + describe(settings_of(problem_with(keys))) + "\n1 call of 1 problem";
  }
  std::string read_changed(const std::string& line, const FieldCase& each) const {
    EXPECT_TRUE(contains(line, each.from));
    return read(boost::replace_all_copy(line, each.from, each.to) + "\n");
  }

  void expect_honoured(const std::string& line, const std::string& keys,
                       const std::vector<FieldCase>& cases) const {
    EXPECT_EQ(read(line + "\n"), once(keys));
    for (const FieldCase& each : cases)
      EXPECT_EQ(read_changed(line, each), once(keys + " " + each.expected)) << each.to;
  }
  void expect_skipped(const std::string& line, const std::vector<FieldCase>& cases) const {
    for (const FieldCase& each : cases) {
      const std::string found = read_changed(line, each);
      EXPECT_TRUE(found.starts_with("0 calls of 0 problems\nskipped 1, ")) << each.to << ": " << found;
      EXPECT_TRUE(contains(found, each.expected));
    }
  }
};

const std::string cublaslt_line =
    "[2026-01-01 00:00:00][cublasLt][1][Trace][cublasLtTSTMatmul] A=0X100 Adesc=[type=R_8F_E4M3 rows=64 "
    "cols=32 "
    "ld=64] B=0X200 Bdesc=[type=R_8F_E4M3 rows=64 cols=16 ld=64] C=0X300 Cdesc=[type=R_16BF rows=32 cols=16 "
    "ld=32] D=0X400 Ddesc=[type=R_16BF rows=32 cols=16 ld=32] computeDesc=[computeType=COMPUTE_32F "
    "scaleType=R_32F transa=OP_T smCountTarget=132] algo=[algoId=66 reductionScheme=REDUCTION_SCHEME_INPLACE "
    "| "
    "REDUCTION_SCHEME_OUTPUT_TYPE] workSpace=0X0 workSpaceSizeInBytes=0 beta=0 outOfPlace=1 stream=0X0";
const std::string logged_shape = " Transpose=TN M=32 N=16 K=64";

std::string with_text(const std::string& line, const std::string& from, const std::string& to) {
  return boost::replace_all_copy(line, from, to);
}

TEST_F(LogFields, CublasltsAreHonoured) {
  const std::string last = "smCountTarget=132";
  expect_honoured(
      cublaslt_line, "DataType=e4m3" + logged_shape,
      {{last, "fastAccumulationFlag=1", "FastAccumulation=true"},
       {last, "smCountTarget=40", "MaxMultiprocessors=40"},
       {last, "smCountTarget=108", ""},
       {last, "aScalePointer=0x10 bScalePointer=0x20", "UseScaleAB=Scalar"},
       {last, "aScalePointer=0x10 bScalePointer=0x20 aScaleMode=OUTER_VEC_32F bScaleMode=OUTER_VEC_32F",
        "UseScaleAB=Vector"},
       {last, "amaxDPointer=0x10 dScalePointer=0x20", "UseScaleCD=true OutputAmaxD=true"},
       {last, "epilogue=EPILOGUE_RELU_BIAS biasPointer=0x10", "UseBias=M BiasType=bf16 ActivationType=relu"},
       {last, "epilogue=EPILOGUE_BIAS biasDataType=0", "UseBias=M"},
       {last, "epilogue=EPILOGUE_GELU_AUX epilogueAuxPointer=0x10 epilogueAuxLd=32 epilogueAuxDataType=2",
        "ActivationType=gelu UseE=true DataTypeE=f16"},
       {last, "epilogue=EPILOGUE_DGELU_BGRAD",
        "ActivationType=dgelu DataTypeE=bf16 BiasGradient=D BiasType=bf16"},
       {last, "epilogue=EPILOGUE_BGRADB", "BiasGradient=B BiasType=bf16"},
       {last, "pointerMode=MODE_DEVICE", "DeviceScalars=true Beta=1"},
       {last, "pointerMode=ALPHA_DEVICE_VECTOR_BETA_ZERO", "UseScaleAlphaVec=M"},
       {"beta=0", "beta=?", "DeviceScalars=true Beta=1"},
       {"B=0X200", "B=0X204", "OffsetB=4"},
       {"Cdesc=[type=R_16BF", "Cdesc=[type=R_32F", ""},
       {" ld=", " batchCount=3 batchMode=POINTER_ARRAY ld=", "Batch=3 StridedBatched=false"}});
  expect_honoured(with_text(cublaslt_line, "beta=0", "beta=0.5"), "DataType=e4m3 Beta=1" + logged_shape,
                  {{"C=0X300", "C=0X400", "CEqualD=true"}, {"ld=32] D", "ld=48] D", "Ldc=48"}});

  const std::string f32 = with_text(with_text(cublaslt_line, "R_8F_E4M3", "R_32F"), "R_16BF", "R_32F");
  expect_honoured(
      f32, "DataType=f32" + logged_shape,
      {{"COMPUTE_32F", "COMPUTE_32F_PEDANTIC", ""},
       {"COMPUTE_32F", "COMPUTE_32F_FAST_TF32", "DataType=tf32"},
       {"COMPUTE_32F", "COMPUTE_32F_FAST_16BF", "DataType=bf16 DataTypeA=f32 DataTypeB=f32 DestDataType=f32"},
       {"OP_T", "OP_C", ""}});
  expect_honoured(with_text(f32, "R_32F", "C_32F"), "DataType=c32" + logged_shape,
                  {{"OP_T", "OP_C transb=OP_CONJG", "ComplexConjugateA=true ComplexConjugateB=true"}});
}

TEST_F(LogFields, CublasltsOthersSkipTheirLine) {
  std::vector<FieldCase> cases{{"R_8F_E4M3", "R_4F_E2M1", "'type' is 'R_4F_E2M1'"},
                               {"ld=64", "ld=64 order=ORDER_COL32", "'order' is 'ORDER_COL32'"},
                               {"ld=64", "ld=64 planeOffsetBytes=8", "'planeOffsetBytes'"},
                               {"ld=64", "ld=8", "'ld' is '8'"},
                               {"rows=64 cols=16", "rows=48 cols=16", "do not fit together"},
                               {"COMPUTE_32F", "COMPUTE_32F_EMULATED_16BFX9", "'computeType' is"},
                               {"stream=0X0", "stream=0X0 later=0", "'later'"},
                               {"stream=0X0", "algo=[", "cut short"}};
  for (const std::string field :
       {"aScaleMode=VEC32_UE8M0", "bScaleMode=BLK128x128_32F", "dScaleMode=VEC16_UE4M3",
        "dOutScalePointer=0x10", "epilogueAuxScalePointer=0x10", "epilogueAuxAmaxPointer=0x10",
        "fillMode=MODE_LOWER", "transc=OP_T", "epilogue=EPILOGUE_DRELU", "epilogue=EPILOGUE_RELU_AUX",
        "pointerMode=MODE_DEVICE_VECTOR", "emulationDesc=[strategy=STRATEGY_EAGER]", "later=1"})
    cases.push_back({"smCountTarget=132", field, quote(field.substr(0, field.find('=')))});
  expect_skipped(cublaslt_line, cases);
  expect_skipped(with_text(cublaslt_line, "beta=0", "beta=1"),
                 {{"Cdesc=[type=R_16BF", "Cdesc=[type=R_32F", "'Cdesc' differs"}});
}

TEST_F(LogFields, HipblasltsTraceHasItsOwnSpellings) {
  const auto line = [](const char* input, const char* output, const char* math) {
    return fmt::format(
        "[2026-01-01 00:00:00][HIPBLASLT][1][Trace][rocblaslt_matmul] A=0x100 Adesc=[type={0} rows=64 "
        "cols=32 "
        "ld=64] B=0x200 Bdesc=[type={0} rows=64 cols=16 ld=64] C=0 Cdesc=[type={1} rows=32 cols=16 ld=32] "
        "D=0x400 "
        "Ddesc=[type={1} rows=32 cols=16 ld=32] computeDesc=[computeType={2} scaleType=Invalid transA=OP_T "
        "transB=OP_N epilogue=EPILOGUE_DEFAULT biasPointer=0x0] workSpace=0 workSpaceSizeInBytes=0 alpha=1 "
        "beta=0 stream=0 ",
        input, output, math);
  };
  expect_honoured(
      line("R_32F", "R_32F", "COMPUTE_32XF"), "DataType=tf32" + logged_shape,
      {{"EPILOGUE_DEFAULT", "ROCBLASLT_EPILOGUE_RELU_AUX_BIAS", "UseBias=M ActivationType=relu UseE=true"},
       {"DEFAULT", "SWISH_BIAS_EXT biasType=R_16F", "UseBias=M BiasType=f16 ActivationType=silu"},
       {"DEFAULT", "DRELU_BGRAD", "ActivationType=drelu BiasGradient=D"},
       {"DEFAULT", "CLAMP_EXT", "ActivationType=clamp ActivationP0=0 ActivationP1=6"},
       {"alpha=1", "alphaVector=0", "UseScaleAlphaVec=M"}});
  for (const auto& [text, keys] :
       {std::pair{line("R_8I", "Invalid", "COMPUTE_32I"), "DataType=i8"},
        {line("Invalid", "Invalid", "COMPUTE_64F"), "DataType=c64"},
        {line("R_8F_E4M3_FNUZ", "R_16BF", "COMPUTE_32F"), "DataType=e4m3fnuz"},
        {line("R_32F", "R_32F", "COMPUTE_32F_16F"),
         "DataType=f16 DataTypeA=f32 DataTypeB=f32 DestDataType=f32"},
        {line("R_16F", "R_16BF", "COMPUTE_32F_8BF_FNUZ"), "DataType=e5m2fnuz DataTypeA=f16 DataTypeB=f16"}})
    EXPECT_EQ(read(text), once(keys + logged_shape));
  expect_skipped(
      line("R_16F", "R_16F", "COMPUTE_32F"),
      {{"EPILOGUE_DEFAULT", "Invalid epilogue", "'epilogue'"},
       {"Adesc=[type=R_16F", "Adesc=[type=Invalid", "'type' is 'Invalid'"},
       {"COMPUTE_32F", "COMPUTE_32F_8F8BF", "multiplying A as e4m3 with B, stored as f16, as e5m2"}});
}

const std::string hipblaslt_command =
    "hipblaslt-bench --api_method c -m 32 -n 16 -k 64 --lda 64 --ldb 64 --ldc 32 --ldd 32  --stride_a 2048 "
    "--stride_b 1024 --stride_c 512 --stride_d 512  --alpha 1.000000 --alphai 0.000000 --beta 0.000000 "
    "--betai "
    "0.000000 --transA T --transB N --batch_count 2 --batch_mode 0 --scaleA 0 --scaleB 0  --a_type f8_r "
    "--b_type "
    "f8_r --c_type bf16_r --d_type bf16_r --scale_type f32_r --bias_type f32_r   --compute_type f32_r "
    "--algo_method index --solution_index -2105 --activation_type none --any_stride --rotating 0 "
    "--cold_iters 0 --iters 0";

TEST_F(LogFields, HipblasltsFlagsAreHonoured) {
  const std::string none = "--activation_type none";
  const std::string scales = "--scaleA 0 --scaleB 0";
  expect_honoured(hipblaslt_command, "DataType=e4m3 Batch=2" + logged_shape,
                  {{scales, "--scaleA --scaleB", "UseScaleAB=Scalar"},
                   {scales, "--scaleA 1 --scaleB 1 --scaleC --scaleD", "UseScaleAB=Scalar UseScaleCD=true"},
                   {scales, "--scaleA 2 --scaleB 2", "UseScaleAB=Vector"},
                   {scales, "--scaleAlpha_vector --amaxD", "UseScaleAlphaVec=M OutputAmaxD=true"},
                   {scales, "--device_scalar_alpha", "DeviceScalars=true"},
                   {"--batch_mode 0", "--batch_mode 1", "StridedBatched=false"},
                   {"--stride_b 1024", "--stride_b 0", "StrideB=0"},
                   {"--beta 0.000000", "--beta -1.5 --c_equal_d", "Beta=1 CEqualD=true"},
                   {"--b_type f8_r", "--b_type bf8_r", "DataTypeB=e5m2"},
                   {"--b_type f8_r", "--b_type f16_r", "DataTypeB=f16"},
                   {"--bias_type f32_r", "--bias_type f16_r --bias_vector --bias_source d --bias_stride 32",
                    "UseBias=M BiasType=f16 BiasPerBatch=true"},
                   {none, "--activation_type swish", "ActivationType=silu"},
                   {none, "--activation_type clamp --activation_arg1 -1 --activation_arg2 3",
                    "ActivationType=clamp ActivationP0=-1 ActivationP1=3"},
                   {none, "--activation_type gelu --use_e --lde 32 --aux_type f16_r",
                    "ActivationType=gelu UseE=true DataTypeE=f16"},
                   {none, "--activation_type gelu --use_e --gradient --bias_vector",
                    "ActivationType=dgelu DataTypeE=bf16 BiasGradient=D"},
                   {none, "--activation_type relu --use_e --gradient", "ActivationType=drelu DataTypeE=bf16"},
                   {none, "--gradient --bias_vector --bias_source a", "BiasGradient=A"},
                   {"--iters 0", "--iters 0 >> out.txt 2>&1", ""}});
  const std::string f32 = with_text(with_text(hipblaslt_command, "f8_r", "f32_r"), "bf16_r", "f32_r");
  expect_honoured(f32, "DataType=f32 Batch=2" + logged_shape,
                  {{"compute_type f32_r", "compute_type xf32_r", "DataType=tf32"},
                   {"compute_type f32_r", "compute_type f32_bf16_r",
                    "DataType=bf16 DataTypeA=f32 DataTypeB=f32 DestDataType=f32"}});
  expect_skipped(hipblaslt_command,
                 {{scales, "--scaleA 3 --scaleB 3", "'scaleA' is '3'"},
                  {scales, "--swizzleA", "'swizzleA'"},
                  {scales, "--int4_encoding signed", "'int4_encoding'"},
                  {scales, "--later", "'later'"},
                  {scales, "--transA N", "'transA' is given twice"},
                  {"f8_r", "f6_r", "'a_type' is 'f6_r'"},
                  {none, "--activation_type mish", "'activation_type' is 'mish'"},
                  {none, "--activation_type swish --gradient", "'gradient' with the activation silu"},
                  {"--alpha 1.000000", "--alpha 0", "nothing to multiply"},
                  {"--iters 0", "--flush \\", "does not end on its line"},
                  {"--iters 0", std::string(1 << 20, ' ') + "--swizzleA", "over the limit of 1 MiB"}});
}

TEST_F(LogFields, AmdsEightBitFloatsAreThoseOfTheTarget) {
  for (const auto& [target, type] :
       {std::pair{"gfx942", "e4m3fnuz"}, {"gfx950", "e4m3"}, {"gfx1201", "e4m3"}}) {
    target_ = target;
    EXPECT_EQ(read(hipblaslt_command), once(std::string("Batch=2 DataType=") + type + logged_shape));
  }
  EXPECT_TRUE(
      ended(tilesmith({"tune", file("amd.log", hipblaslt_command), "--dry-run", "--target", "gfx942"}), 0,
            {"DataType=e4m3fnuz"}));
}

TEST_F(LogFields, HipblasltsProfileHasTheSameFields) {
  const std::string shared =
      "alpha: 1.000000, beta: 0.000000, transA: T, transB: N, batch_count: 1, scaleA: 0, scaleB: 0, scaleC: "
      "0, "
      "scaleD: 0, swizzleA: false, swizzleB: false, scaleAlpha_vector: false, gradient: false, use_e: false, "
      "bias_vector: false, bias_source: d, a_type: f16_r, b_type: f16_r, c_type: f16_r, d_type: f16_r, "
      "scale_type: f32_r, bias_type: invalid, aux_type: f32_r, compute_type: c_f32_r, activation_type: none, "
      "flush: false, any_stride: true, rotating: 0, solution_Name: Cijk_A, kernel_name: Cijk_B, call_count: "
      "1 }";
  const std::string entry = "- { function: matmul, M: 32, N: 16, K: 64, " + shared;
  expect_honoured(
      entry, "DataType=f16" + logged_shape,
      {{"scaleA: 0", "scaleA: 2", "UseScaleAB=Vector"},
       {"c_f32_r", "c_f32_fast_bf16_r", "DataType=bf16 DataTypeA=f16 DataTypeB=f16 DestDataType=f16"}});
  expect_skipped(entry, {{"swizzleB: false", "swizzleB: true", "'swizzleB'"}, {"flush", "later", "'later'"}});
  EXPECT_TRUE(contains(read("- { function: matmul, grouped_gemm:  m: 32, n: 16, k: 64, lda: 64, stride_d: 0, "
                            "stride_e: 0, m: 8, "
                            "n: 16, k: 64, lda: 72, stride_d: 0 stride_e: 0, " +
                            shared),
                       "1 x DataType=f16 Transpose=TN M=8 N=16 K=64 GroupedGemm=true Lda=72\n1 x "
                       "DataType=f16 Transpose=TN M=32 N=16 K=64 GroupedGemm=true\n"));
}

TEST_F(LogFields, RocblasCommandsOfEveryFormRead) {
  const std::string sizes =
      " --transposeA T --transposeB N -m 32 -n 16 -k 64 --alpha 1 --lda 64 --ldb 64 --beta 0 --ldc 32";
  const std::string plain = "./rocblas-bench -f gemm -r f32_r" + sizes + " --atomics_allowed";
  expect_honoured(
      plain, "DataType=f32" + logged_shape,
      {{"f32_r", "h", "DataType=f16"},
       {"-f gemm", "--api 1 -f gemm", ""},
       {"-f gemm", "--math_mode 1 -f gemm", "DataType=tf32"},
       {"f32_r --transposeA T", "f64_c --betai 2 --transposeA C",
        "DataType=c64 ComplexConjugateA=true Beta=1 CEqualD=true"},
       {"--beta 0 --ldc 32", "--beta 1 --ldc 40", "Beta=1 CEqualD=true Ldd=40"},
       {"-f gemm", "-f gemm_batched --batch_count 3", "Batch=3 StridedBatched=false"},
       {"-f gemm", "-f gemm_strided_batched --stride_a 0 --stride_b 1024 --stride_c 600 --batch 3",
        "Batch=3 StrideA=0 StrideD=600"}});
  expect_skipped(plain, {{"-f gemm", "-f gemv", "the routine 'gemv'"},
                         {"-f gemm", "-f gemmt", "the routine 'gemmt'"},
                         {"-f gemm", "-f gemm_ext2", "the routine 'gemm_ext2'"},
                         {"-f gemm", "-f gemm_batched", "'batch_count' is missing"},
                         {"-f gemm", "-f gemm --batch_count 4", "'batch_count' is '4'"},
                         {"-f gemm", "-f gemm --uplo L", "'uplo'"}});
  EXPECT_TRUE(contains(read(plain.substr(0, plain.find("4 --alpha"))), "its sizes may be cut short"));

  const std::string ex = "./rocblas-bench -f gemm_ex" + sizes +
                         " --a_type f16_r --b_type f16_r --c_type f32_r --d_type f32_r --ldd 48 "
                         "--compute_type f32_r --algo 0 --solution_index 0 --flags 0";
  const std::string keys = "DataType=f16 DestDataType=f32 Ldd=48" + logged_shape;
  expect_honoured(
      ex, keys,
      {{"--beta 0", "--beta 2", "Beta=1"},
       {"--flags 0", "--flags 6", ""},
       {"gemm_ex", "gemm_batched_ex --batch_count 2", "Batch=2 StridedBatched=false"},
       {"gemm_ex", "gemm_strided_batched_ex --stride_d 800 --batch_count 2", "Batch=2 StrideD=800"},
       {"f16_r", "f8_r", "DataType=e4m3fnuz"},
       {"--compute_type f32_r", "--composite_compute_type f8_f8_f32",
        "DataType=e4m3fnuz DataTypeA=f16 DataTypeB=f16"}});
  expect_skipped(ex, {{"--flags 0", "--flags 32", "'flags' is '32'"},
                      {"--flags 0", "--flags 1", "'flags' is '1'"},
                      {"--flags 0", "--flags 8", "'flags' is '8'"}});
  target_ = "gfx90a";
  expect_honoured(ex, keys, {{"--flags 0", "--flags 4", "DataType=bf16 DataTypeA=f16 DataTypeB=f16"}});
}

TEST_F(LogFields, ARocblasProfileGivesItsCounts) {
  const auto entry = [](const char* function, const char* more, int count) {
    return fmt::format(
        "- {{ rocblas_function: \"{}\", atomics_mode: atomics_allowed, transA: 'T', transB: 'N', M: 32, N: "
        "16, K: 64, "
        "alpha: 1.0, lda: 64, ldb: 64, beta: 0.0, ldc: 32, {}call_count: {} }}\n",
        function, more, count);
  };
  const char* const ex =
      "a_type: \"i8_r\", b_type: \"i8_r\", c_type: \"i32_r\", d_type: \"i32_r\", compute_type: \"i32_r\", "
      "ldd: 32, batch_count: 1, algo: 0, solution_index: 0, flags: none, ";
  const std::string found =
      read(entry("rocblas_sgemm", "", 5) + entry("rocblas_sgemm_64", "", 7) +
               entry("rocblas_gemm_ex_64", ex, 136) +
               entry("rocblas_zgemm_strided_batched",
                     "stride_a: 2048, stride_b: 0, stride_c: 512, batch_count: 4, ", 2) +
               entry("rocblas_hgemm_batched", "batch_count: 4, ", 3) + entry("rocblas_strsm", "", 9) +
               with_text(entry("rocblas_gemm_ex", ex, 1), "none", "invalid") +
               "rocblas_internal,rocblas_gemm_tensile_backend,T,N,32,16,64,1,0x10,64,0x20,64,0,0x30,32,0x30,"
               "32,atomics_allowed\n"
               "rocblas_create_handle,atomics_allowed\n",
           "profile.yaml");
  for (const char* part :
       {"12 x DataType=f32 Transpose=TN M=32 N=16 K=64\n", "136 x DataType=i8 Transpose=TN M=32 N=16 K=64\n",
        "2 x DataType=c64 Transpose=TN M=32 N=16 K=64 Batch=4 StrideB=0\n",
        "3 x DataType=f16 Transpose=TN M=32 N=16 K=64 Batch=4 StridedBatched=false\n",
        "153 calls of 4 problems", ":6: the routine 'rocblas_strsm' is not supported",
        ":7: the field 'flags' is 'invalid'", ":8: rocBLAS's lines about its backend have no types",
        ":9: rocBLAS's trace is not read"})
    EXPECT_TRUE(contains(found, part));
}

TEST_F(LogFields, TunableOpsAreHonouredOrNamed) {
  const std::string scaled =
      "ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e4m3fnuz_BFloat16_TN,tn_32_16_64_ld_64_64_32_rw_0_bias_"
      "None";
  expect_honoured(scaled, "DataType=e4m3fnuz UseScaleAB=Scalar" + logged_shape,
                  {{"None", "Half", "UseBias=M BiasType=f16"}, {"rw_0", "rw_1", "UseScaleAB=Vector"}});
  expect_skipped(scaled, {{"rw_0", "rw_2", "'rw' is '2'"},
                          {"None", "None_swizzle_1", "'swizzle'"},
                          {"_ld", "_B_4_ld", "'B'"},
                          {"Float8_e4m3fnuz", "Float4_e2m1fn_x2", "'Float4_e2m1fn'"},
                          {"ScaledGemm", "GroupedGemm", "the operator 'GroupedGemmTunableOp'"}});

  const std::string batched =
      "GemmStridedBatchedTunableOp_Half_TN,tn_32_16_64_B_2_ld_64_64_32,Default,0.01,BLAS_PARAMS: - { "
      "function: "
      "matmul, M: 32, N: 16, K: 64, stride_a: 2048, stride_b: 1024, stride_c: 512, stride_d: 512, alpha: "
      "1.0000, "
      "beta: 0.0000, c_type: f16_r, d_type: f16_r, compute_type: f32_r }";
  expect_honoured(batched, "DataType=f16 Batch=2" + logged_shape,
                  {{"beta: 0.0000", "beta: (0.0000, 1.0000)", "Beta=1 CEqualD=true"},
                   {"stride_a: 2048", "stride_a: 0", "StrideA=0"},
                   {"c_type: f16_r", "c_type: f32_r", "DestDataType=f32"},
                   {"alpha: 1.0000", "activation: GELU", "ActivationType=gelu"}});
  expect_skipped(batched, {{"alpha", "later", "'later'"}});
  EXPECT_EQ(read("GemmTunableOp_c10::complex<double>_TN,cn_32_16_64\n"),
            once("DataType=c64 ComplexConjugateA=true" + logged_shape));
}

TEST_F(LogFields, ALogicFilesKeysAreHonouredOrNamed) {
  const std::string logic =
      "ProblemType: {DataType: 2, TransposeA: 1, TransposeB: 0, UseBias: 0, Index0: 1, MXBlockA: 0, Later: "
      "[]}\nExactLogic: [[[32, 16, 64], [0, 0]]]";
  expect_honoured(
      logic, "DataType=c32" + logged_shape,
      {{"Later: []", "ComplexConjugateB: true, StridedBatched: false",
        "ComplexConjugateB=true StridedBatched=false"},
       {"DataType: 2", "DataType: 0, UseScaleAB: Vector, GroupedGemm: true",
        "DataType=f32 UseScaleAB=Vector GroupedGemm=true"},
       {"DataType: 2", "DataType: 0, Gradient: true, UseE: true", "DataType=f32 ActivationType=dgelu"}});
  expect_skipped(logic, {{"MXBlockA: 0", "MXBlockA: 32", "MXBlockA with this type is not yet supported"},
                         {"Later: []", "SwizzleTensorA: true", "SwizzleTensorA"},
                         {"Later: []", "Later: [1]", "Later"}});
}

class OwnLog : public LogFields {
 protected:
  void SetUp() override { setenv("TILESMITH_LOG", path("own.log").c_str(), 1); }
  void TearDown() override { unsetenv("TILESMITH_LOG"); }

  std::string logged(const tsm_gemm_args& args) const {
    fs::remove(path("own.log"));
    CallLog().add(GemmCall(&args));
    return read_path(path("own.log"));
  }
};

TEST_F(OwnLog, ItKeepsAllThatChangesTheProblem) {
  const std::string shared = "DataType=f16 Batch=2" + logged_shape + " ";
  for (const char* keys :
       {"DataType=c32 ComplexConjugateA=true ComplexConjugateB=true", "Beta=1 Ldc=40 StrideC=0 OffsetC=1",
        "DeviceScalars=true Beta=1", "UseScaleAB=Scalar UseScaleCD=true OutputAmaxD=true",
        "UseScaleAB=Vector", "UseScaleAlphaVec=N", "UseScaleAB=Vector UseScaleAlphaVec=N",
        "DataTypeA=f32 UseScaleAB=Scalar", "UseBias=N BiasType=bf16 BiasPerBatch=true OffsetBias=1",
        "BiasGradient=B BiasType=f16",
        "ActivationType=clamp ActivationP0=-0.5 ActivationP1=7 UseE=true DataTypeE=f16",
        "ActivationType=dgelu", "ConstantOperands=A MaxMultiprocessors=5", "Sparse=A StrideA=0",
        "StridedBatched=false"})
    EXPECT_EQ(logged(stand_in_arguments(problem_with(shared + keys))), once(shared + keys));

  tsm_gemm_args in_place = stand_in_arguments(problem_with(shared + "Beta=3"));
  in_place.c = in_place.d;
  EXPECT_EQ(logged(in_place), once(shared + "Beta=1 CEqualD=true"));
}

TEST_F(OwnLog, ItHasTheProductsOfAGroupedCall) {
  ASSERT_TRUE(ended(generate("Problems: [{DataType: f64, M: 64, N: 64, K: 64}]"), 0));
  tsm_library* library = nullptr;
  ASSERT_EQ(tsm_open(path("library").c_str(), "emulator", &library), TSM_SUCCESS);
  const tsm_gemm_args lacking = stand_in_arguments(problem_with("DataType=f16" + logged_shape));
  EXPECT_EQ(tsm_gemm_grouped(library, &lacking, 1, nullptr), TSM_NOT_SUPPORTED);
  tsm_close(library);
  EXPECT_EQ(read_path(path("own.log")), once("DataType=f16 GroupedGemm=true" + logged_shape));
}

}  // namespace
}  // namespace tilesmith

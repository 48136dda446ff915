// Sharded checkpoints, and metadata that a conversion must keep, through the real program.
#include "made_files.h"

TestSuite(shards, .init = enter_scratch, .fini = leave_scratch);

#define FIRST "model-00001-of-00002.safetensors"
#define SECOND "model-00002-of-00002.safetensors"
#define INDEX "m/model.safetensors.index.json"

static void make_shards(void)
{
    const made_tensor a = {"a", "F32", "1,2", BYTES(float, 127, 2.5F)};
    const made_tensor b = {"b", "F32", "1,2", BYTES(float, -254, 3)};
    expect_success("mkdir m");
    MAKE("m/" FIRST, a);
    MAKE("m/" SECOND, b);
    MAKE("single", a, b);
    write_text(INDEX, "{\"metadata\": {\"total_size\": 16},\n"
                      " \"weight_map\": {\"b\": \"" SECOND "\", \"a\": \"" FIRST "\"}}\n");
}

Test(shards, the_index_or_the_folder_converts_as_one_file_of_all_tensors_would)
{
    make_shards();
    expect_success("qx quantize " INDEX " -o q");
    expect_tensor("q", "a", QX_I8, "[1, 2]", BYTES(int8_t, 127, 3));
    expect_tensor("q", "b", QX_I8, "[1, 2]", BYTES(int8_t, -127, 2));
    expect_success("qx quantize single -o want && cmp q want");
    expect_success("qx quantize m -o folder && cmp folder want");
    expect_success("mv " INDEX " m/other.json && qx quantize m/other.json -o r && cmp r want");
    expect_success("qx quantize m/ -o unindexed && cmp unindexed want");
}

Test(shards, codes_find_their_scales_in_another_shard)
{
    make_shards();
    MAKE("m/" FIRST, {"a", "I8", "1,2", BYTES(int8_t, 3, -4)});
    MAKE("m/" SECOND, {"b", "I8", "1", NULL, 1}, {"a_scale", "F32", "1,1", BYTES(float, 0.5F)});
    expect_success("qx dequantize m -o f");
    expect_tensor("f", "a", QX_F32, "[1, 2]", BYTES(float, 1.5F, -2));
}

Test(shards, one_tensor_is_read_through_the_index_the_folder_or_its_shard)
{
    make_shards();
    expect_refusal("qx compare " INDEX ":c single:b", "has no tensor 'c'");
    expect_success("rm m/" FIRST "; for at in " INDEX " safetensors:" INDEX " m m/" SECOND "; do "
                   "qx compare $at:b single:b || exit; done");
}

Test(shards, a_checkpoint_is_never_half_converted)
{
    make_shards();
    expect_refusal("qx quantize m/" FIRST " -o q", "one of the 2 shards of a checkpoint");
    expect_refusal("qx dequantize m/" SECOND " -o q", "give " INDEX);
    expect_refusal("cp m/" FIRST " . && qx quantize " FIRST " -o q", "one of the 2 shards");
    expect_refusal("qx quantize " INDEX " -o m/" SECOND, "is an input");
    expect_refusal("qx quantize m -o q.safetensors.index.json", "is written as one");
    expect_refusal("qx quantize - -o q <" INDEX, "beside its shards");
    expect_refusal("cp m/" FIRST " m/" SECOND "; qx quantize m -o q", "two tensors named 'a'");
    MAKE("m/" SECOND, {"c", "F32", "1", NULL, 4});
    expect_refusal("qx quantize m -o q", "lists a tensor 'b', but shard " SECOND " lacks it");
    expect_refusal("mv m/" SECOND " m/rest; qx quantize m -o q", "shard " SECOND ": can't open");
    write_text(INDEX, "{\"weight_map\": {\"c\": \"rest\", \"a\": \"" FIRST "\"}}");
    expect_refusal("qx quantize m/rest -o q", "one of the 2 shards");
    write_text(INDEX, "{\"weight_map\": {\"a\": \"../single\"}}");
    expect_refusal("qx quantize m -o q", "within its folder");
    expect_success("test ! -e q");
}

Test(shards, metadata_survives_with_nul_in_it_and_where_shards_differ)
{
    make_shards();
#define ODD "\\u0000k\\u00100\\\\u0000"
    make_with_header("m/" FIRST,
                     "{'__metadata__':{'" ODD "':'" ODD "','part':'1'},"
                     "'a':{'dtype':'F32','shape':[1,1],'data_offsets':[0,4]}}",
                     4);
    make_with_header("m/" SECOND,
                     "{'__metadata__':{'part':'2'},"
                     "'b':{'dtype':'F32','shape':[1,1],'data_offsets':[0,4]}}",
                     4);
    expect_success("qx quantize m -o q && qx dequantize q -o f");
    expect_contains(read_file("f", NULL) + 8, "{\"__metadata__\":{\"" ODD "\":\"" ODD
                                              "\",\"part\":\"1\",\"" SECOND ":part\":\"2\"},");
}

"""Each method, against a real server."""

import inspect
import pickle

import grpc
import pytest
import whorl
from whorl import Position, v1


def ids(subjects):
    return [subject.subject_id for subject in subjects]


def test_no_rpc_lacks_a_method():
    source = inspect.getsource(whorl.Client)
    service = v1.service_pb2.DESCRIPTOR.services_by_name["WhorlService"]
    assert [rpc for rpc in service.methods_by_name if f"_stub.{rpc}," not in source] == []


def test_a_reply_is_true_only_for_a_match(client, template):
    client.enroll("ann", template(1))
    assert client.verify("ann", template(1, 2))
    assert not client.verify("ann", template(2))
    assert client.identify(template(1, 2)).candidates[0].subject_id == "ann"
    assert client.identify(template(1, 2))
    assert not client.identify(template(2), exhaustive=True)
    assert client.verify("ann", template(2), false_match_rate=1)


def test_a_failure_has_its_class_and_the_servers_words(client, template):
    client.enroll("ann", template(1))
    with pytest.raises(whorl.AlreadyExists):
        client.enroll("ann", template(2))
    with pytest.raises(whorl.Aborted):
        client.delete_subject("ann", expected_revision=7)
    with pytest.raises(whorl.InvalidArgument, match=r"sample 2: .* not recognised"):
        client.identify([template(1), b"Dear colleague"])
    with pytest.raises(whorl.NotFound) as caught:
        client.get_subject("bob")
    assert pickle.loads(pickle.dumps(caught.value)).code == grpc.StatusCode.NOT_FOUND


def test_many_subjects_go_in_batches_and_come_back_in_pages(client, start_daemon, template):
    names = [f"Zoë {number}" for number in range(1100)]
    request = v1.EnrollRequest(subject_id="bad", samples=[whorl.sample(b"?")])
    *good, bad = client.enroll_many([*((name, template(1)) for name in names), request])
    assert [result.subject.subject_id for result in good] == names
    assert "not recognised" in bad.error.message
    assert request.request_id == ""
    assert ids(client.list_subjects()) == names

    with whorl.Client(start_daemon().address) as other:
        assert len(other.import_subjects(client.export_subjects())) == len(names)
        [sample] = other.get_subject(names[-1], include_samples=True).samples
        assert sample.file == template(1).read_bytes()


def test_a_batch_is_cut_to_fit_a_request(client):
    results = client.enroll_many((str(number), bytes(10 << 20)) for number in range(7))
    assert ["not recognised" in result.error.message for result in results] == [True] * 7


def test_deleting_purging_and_backing_up(client, template):
    client.enroll("ann", template(1))
    client.delete_subject("ann", expected_revision=1)
    assert client.stats().subject_count == 0
    assert client.purge().purged_count == 1
    assert client.backup().backup_id == 1


def test_compare_stores_nothing_and_explains(client, template):
    reply = client.compare(template(1, 2), template(1), explain=True)
    assert reply
    assert len(reply.explanation.comparisons[0].pairs) > 5
    assert not client.compare(template(2), template(1))
    assert client.stats().subject_count == 0


def test_a_record_changes_finger_by_finger(client, template):
    fingers = {Position.RIGHT_THUMB: template(1), Position.LEFT_THUMB: template(2)}
    client.enroll("ann", fingers, attributes={"born": "1990", "town": "Leeds"})
    client.enroll("ann", {Position.LEFT_INDEX: template(3)}, mode="add")
    client.enroll("ann", {Position.LEFT_THUMB: template(4)}, mode="replace_fingers")
    assert client.verify("ann", template(4, 2))
    assert not client.verify("ann", template(2, 2))

    client.update_subject("ann", remove_position=Position.LEFT_INDEX, remove_attributes="town")
    ann = client.update_subject("ann", remove_finger_index=0, set_attributes={"name": "Ann"})
    assert [finger.position for finger in ann.fingers] == [Position.LEFT_THUMB]
    swapped = {Position.RIGHT_THUMB: template(4, 2)}
    [found] = client.identify(swapped, across_positions=True, include_attributes=True).candidates
    assert dict(found.attributes) == {"born": "1990", "name": "Ann"}


def test_galleries_are_apart_unless_searched_together(client, template):
    client.create_gallery("staff")
    staff = client.using(gallery="staff")
    staff.enroll_many([("ann", template(1))])
    client.enroll("visitor", template(1, 2))
    assert ids(staff.list_subjects()) == ids(staff.export_subjects()) == ["ann"]
    assert staff.verify("ann", template(1, 3))
    assert ids(staff.identify(template(1, 3)).candidates) == ["ann"]
    assert len(client.identify(template(1, 3), galleries=["default", "staff"]).candidates) == 2
    assert ids(client.identify(subject_id="visitor", galleries="staff").candidates) == ["ann"]

    assert client.update_gallery("staff", false_alarm_rate=1e-5).settings.false_alarm_rate == 1e-5
    staff.delete_subject("ann")
    assert client.delete_gallery("staff")
    assert [gallery.name for gallery in client.list_galleries().galleries] == ["default"]


def test_a_duplicate_is_refused_overridden_found_and_dismissed(client, template):
    client.enroll("ann", template(1))
    with pytest.raises(whorl.AlreadyExists) as caught:
        client.enroll("alias", template(1, 2), check_duplicates=True)
    assert ids(caught.value.refusal.duplicates) == ["ann"]
    client.enroll("bob", template(2), dry_run=True)
    assert client.enroll("alias", template(1, 2), override_reason="twins").HasField("overridden")

    [page] = client.find_duplicates()
    assert page.examined_count == 2
    assert [(pair.subject_id, pair.earlier_subject_id) for pair in page.pairs] == [("alias", "ann")]
    client.mark_different("ann", "alias", reason="twins")
    assert not any(page.pairs for page in client.find_duplicates())
